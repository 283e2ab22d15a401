#include "http2_queue.hpp"

#include <algorithm>

namespace tandem::load {
namespace {

constexpr Duration first_pause = std::chrono::milliseconds(10);
constexpr std::uint8_t most_doublings = 6;

}  // namespace

bool Http2Queue::put_back(const Request& request, Time now) {
  if (now >= request.due + context_.timeout) return false;
  ready_.insert(std::ranges::upper_bound(ready_, request.due, {}, &Request::due), request);
  return true;
}

bool Http2Queue::put_back_refused(Request request, Time now) {
  const unsigned earlier = request.refusals;
  if (earlier <= most_doublings) ++request.refusals;
  if (earlier == 0) return put_back(request, now);
  const Duration pause = first_pause * (1U << (earlier - 1));
  // It must have some time left for a reply, too.
  if (now + 2 * pause >= request.due + context_.timeout) return false;
  paused_.emplace(now + pause, request);
  context_.next_sweep = std::min(context_.next_sweep, now + pause);
  return true;
}

void Http2Queue::end_pauses(Time now) {
  while (deadline() <= now) {
    const Request request = paused_.extract(paused_.begin()).mapped();
    if (!put_back(request, now)) context_.recorder.settle(request, Outcome::timeout, now);
  }
}

void Http2Queue::abandon() {
  for (const Request& request : ready_) context_.recorder.abandon(request);
  for (const auto& [until, request] : paused_) context_.recorder.abandon(request);
  ready_.clear();
  paused_.clear();
}

}  // namespace tandem::load
