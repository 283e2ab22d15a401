#include "schedule.hpp"

#include <algorithm>
#include <cmath>

namespace tandem::load {

double mean_rate_of(const spec::LoadSpec& spec) {
  const std::vector<replay::Request>& requests = spec.recording->requests;
  return static_cast<double>(requests.size()) * spec.speed /
         std::max(in_seconds(requests.back().at), 1.0);
}

double rehearsals_of(const spec::LoadSpec& spec) {
  return std::floor(mean_rate_of(spec) * in_seconds(spec.warmup));
}

double RateCurve::Segment::count_by(Time time) const {
  const double elapsed = in_seconds(std::min(time, end) - start);
  return count_at_start + (rate + slope * elapsed / 2) * elapsed;
}

RateCurve::RateCurve(const spec::LoadSpec& spec) {
  if (spec.recording) {
    recording_ = spec.recording.get();
    speed_ = spec.speed;
    mean_rate_ = mean_rate_of(spec);
    rehearsals_ = rehearsals_of(spec);
    window_ = window_in(spec);
    if (rehearsals_ > 0) {
      const double rate = rehearsals_ / in_seconds(spec.warmup);
      append({spec.warmup, rate, rate});
    }
    return;
  }
  std::vector<spec::Stage> stages = spec.stages;
  if (stages.empty())
    stages = {{spec::window_of(spec).value_or(never / 2), *spec.rate, *spec.rate}};
  if (spec.warmup > Duration::zero()) append({spec.warmup, stages[0].from, stages[0].from});
  for (const spec::Stage& stage : stages) append(stage);
}

void RateCurve::append(const spec::Stage& stage) {
  const Time start = segments_.empty() ? Time{} : segments_.back().end;
  const double count = segments_.empty() ? 0 : segments_.back().count_at_end;
  const double slope = (stage.to - stage.from) / in_seconds(stage.duration);
  Segment segment{start, start + stage.duration, stage.from, slope, count};
  segment.count_at_end = segment.count_by(segment.end);
  segments_.push_back(segment);
}

Time RateCurve::time_of(const replay::Request& request) const {
  return window_.start + std::chrono::duration_cast<Duration>(request.at / speed_);
}

double RateCurve::count_by(Time time) const {
  if (recording_ && (time >= window_.start || segments_.empty())) {
    // A request's count is its number, so the first is at 0, as on any curve.
    const auto after = std::ranges::upper_bound(
        recording_->requests, time, {}, [this](const auto& request) { return time_of(request); });
    return rehearsals_ + static_cast<double>(after - recording_->requests.begin()) - 1;
  }
  const auto segment = std::ranges::upper_bound(segments_, time, {}, &Segment::end);
  return segment == segments_.end() ? segments_.back().count_at_end : segment->count_by(time);
}

Time RateCurve::time_of(double count) const {
  if (recording_ && count >= rehearsals_) {
    const auto index = static_cast<std::size_t>(count - rehearsals_);
    if (index >= recording_->requests.size()) return never;
    const Time time = time_of(recording_->requests[index]);
    return time < end() ? time : never;
  }
  const auto segment = std::ranges::upper_bound(segments_, count, {}, &Segment::count_at_end);
  if (segment == segments_.end()) return never;
  const double within = count - segment->count_at_start;
  if (within <= 0) return segment->start;
  // This form of the quadratic's root also holds where the slope is zero.
  const double rate_then =
      std::sqrt(std::max(0.0, segment->rate * segment->rate + 2 * segment->slope * within));
  const Time time =
      segment->start + Duration(std::llround(2e9 * within / (segment->rate + rate_then)));
  return time < end() ? time : never;
}

double RateCurve::peak() const {
  // Real traffic comes in bursts.
  if (recording_) return 2 * mean_rate_;
  double highest = 0;
  for (const Segment& segment : segments_) {
    const double last = segment.rate + segment.slope * in_seconds(segment.end - segment.start);
    highest = std::max({highest, segment.rate, last});
  }
  return highest;
}

Schedule::Schedule(const spec::LoadSpec& spec, std::size_t share, std::size_t shares)
    : curve_(spec),
      window_start_(spec.warmup),
      stride_(static_cast<double>(shares)),
      poisson_(spec.arrival == spec::Arrival::poisson),
      random_(seeded(spec.seed, Stream::arrivals, share)) {
  if (spec.requests) {
    // The shares take turns, and the first turn in the window is the first to get an odd request.
    const auto in_warmup = static_cast<std::uint64_t>(std::ceil(curve_.count_by(window_start_)));
    quota_ = part_of(*spec.requests, (share + shares - in_warmup % shares) % shares, shares);
  }
  pass(0, poisson_ && share != 0 ? gap() : static_cast<double>(share));
}

double Schedule::gap() {
  return poisson_ ? stride_ * std::exponential_distribution<double>()(random_) : stride_;
}

void Schedule::pass(std::uint64_t requests, double next_position) {
  if (due_ >= window_start_) quota_ -= requests;
  position_ = next_position;
  due_ = curve_.time_of(position_);
  if (due_ >= window_start_ && quota_ == 0) due_ = never;
}

std::uint64_t Schedule::skip_until(Time time) {
  skip_within_phase(std::min(time, window_start_));
  return skip_within_phase(time);
}

std::uint64_t Schedule::skip_within_phase(Time time) {
  std::uint64_t skipped = 0;
  while (due_ < time) {
    // It stops a little short and leaves the last ones to further turns, whose times are rounded
    // as `advance` rounds them.
    const double reach =
        std::max(position_, curve_.count_by(std::min(time, curve_.end()) - Duration(1)));
    const double strides = (reach - position_) / stride_;
    std::uint64_t requests = 1;
    if (!poisson_) {
      requests += static_cast<std::uint64_t>(strides);
    } else if (strides > 0) {
      requests += std::poisson_distribution<std::uint64_t>(strides)(random_);
    }
    const double next =
        poisson_ ? reach + gap() : position_ + static_cast<double>(requests) * stride_;
    if (due_ >= window_start_) requests = std::min(requests, quota_);
    pass(requests, next);
    skipped += requests;
  }
  return skipped;
}

std::mt19937_64 seeded(std::uint64_t seed, Stream stream, std::size_t thread) {
  std::seed_seq words{seed, seed >> 32, static_cast<std::uint64_t>(stream), std::uint64_t{thread}};
  return std::mt19937_64(words);
}

}  // namespace tandem::load
