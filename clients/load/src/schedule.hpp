#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "clock.hpp"
#include "tandem/replay/recording.hpp"
#include "tandem/spec/load.hpp"

namespace tandem::load {

inline Window window_in(const spec::LoadSpec& spec) {
  const std::optional<Duration> length = spec::window_of(spec);
  return {spec.warmup, length ? spec.warmup + *length : never};
}

/// For a replay at its own times.
double mean_rate_of(const spec::LoadSpec& spec);
/// How many requests its warm-up has, at that rate.
double rehearsals_of(const spec::LoadSpec& spec);

/// How many requests have fallen due by each moment of an open load, and the reverse.
class RateCurve {
 public:
  /// The warm-up runs at the rate that the window starts with.
  explicit RateCurve(const spec::LoadSpec& spec);

  double count_by(Time time) const;
  /// `never` beyond the curve's end.
  Time time_of(double count) const;
  Time end() const { return recording_ ? window_.end : segments_.back().end; }
  double peak() const;

 private:
  struct Segment {
    Time start;
    Time end;
    double rate;   ///< At its start.
    double slope;  ///< Of the rate, per second.
    double count_at_start;
    double count_at_end;

    double count_by(Time time) const;
  };

  void append(const spec::Stage& stage);
  Time time_of(const replay::Request& request) const;

  std::vector<Segment> segments_;  ///< With a recording, those of the warm-up alone.
  const replay::Recording* recording_ = nullptr;
  double speed_ = 1;
  double mean_rate_ = 0;
  double rehearsals_ = 0;
  Window window_;
};

/// One of several equal shares of an open load's requests. It holds only the next one's time, so a
/// backlog of any size takes no memory.
class Schedule {
 public:
  Schedule(const spec::LoadSpec& spec, std::size_t share, std::size_t shares);

  /// `never` after the last request.
  Time due() const { return due_; }
  /// Of that request. With even gaps, it is its number among all the shares.
  double position() const { return position_; }
  void advance() { pass(1, position_ + gap()); }
  /// Passes over the requests due before `time`, in constant time. Returns how many of them
  /// belonged to the window.
  std::uint64_t skip_until(Time time);

 private:
  double gap();
  void pass(std::uint64_t requests, double next_position);
  std::uint64_t skip_within_phase(Time time);

  RateCurve curve_;
  Time window_start_;
  double stride_;
  bool poisson_;
  std::mt19937_64 random_;
  std::uint64_t quota_ = UINT64_MAX;  ///< Requests that may yet fall due in the window.
  double position_ = 0;               ///< Of the next request, as a count on the curve.
  Time due_{};
};

/// Unrelated streams of numbers from one seed.
enum class Stream : std::uint8_t { arrivals, requests, think, users };
std::mt19937_64 seeded(std::uint64_t seed, Stream stream, std::size_t thread);

inline Duration draw_pause(const spec::Pause& pause, std::mt19937_64& random) {
  const Duration::rep spread = pause.spread.count();
  if (spread == 0) return pause.mean;
  return pause.mean + Duration(std::uniform_int_distribution(-spread, spread)(random));
}

/// The `share`th of `shares` nearly equal parts of `total`.
inline std::uint64_t part_of(std::uint64_t total, std::size_t share, std::size_t shares) {
  return total / shares + (share < total % shares ? 1 : 0);
}

}  // namespace tandem::load
