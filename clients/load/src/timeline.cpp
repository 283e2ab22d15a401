#include "timeline.hpp"

#include <algorithm>

#include "tandem/load/merge.hpp"

namespace tandem::load {

void Timeline::post(std::size_t thread, const Slice& slice) {
  const std::lock_guard lock(mutex_);
  const std::size_t index = posted_[thread]++ - closed_.size();
  if (index == open_.size()) open_.emplace_back();
  merge(open_[index], slice);
  close_passed();
}

void Timeline::leave(std::size_t thread) {
  const std::lock_guard lock(mutex_);
  posted_[thread] = SIZE_MAX;
  close_passed();
}

void Timeline::close_passed() {
  const std::size_t passed = std::ranges::min(posted_);
  for (; !open_.empty() && closed_.size() < passed; open_.pop_front()) {
    if (on_close) on_close(open_.front());
    const auto& [ok, errors, latency] = open_.front();
    closed_.push_back({step_ * std::ssize(closed_), step_, ok, errors, latency.percentile(50),
                       latency.percentile(90), latency.percentile(99), latency.max()});
  }
}

std::vector<Interval> Timeline::finish(Duration window) {
  const std::lock_guard lock(mutex_);
  std::erase_if(closed_, [window](const Interval& interval) { return interval.start >= window; });
  if (!closed_.empty()) closed_.back().length = std::min(step_, window - closed_.back().start);
  return std::move(closed_);
}

}  // namespace tandem::load
