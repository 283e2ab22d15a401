#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <vector>

#include "tandem/load/result.hpp"

namespace tandem::load {

/// Joins the threads' counts into the time series. An interval keeps its histogram only until
/// every thread has passed it. Safe to call from any thread.
class Timeline {
 public:
  struct Slice {
    std::uint64_t ok = 0;
    std::uint64_t errors = 0;
    stats::Histogram latency;
  };

  Timeline(Duration step, std::size_t threads) : step_(step), posted_(threads) {}

  Duration step() const { return step_; }
  /// Each thread posts its intervals in order, leaving none out.
  void post(std::size_t thread, const Slice& slice);
  /// The thread posts no more.
  void leave(std::size_t thread);
  /// The series of a window of that length, once all have left.
  std::vector<Interval> finish(Duration window);

  /// If set, it is given each interval in order, once every thread has passed it.
  std::function<void(const Slice&)> on_close;

 private:
  void close_passed();

  Duration step_;
  std::mutex mutex_;
  std::vector<std::size_t> posted_;  ///< By thread.
  std::deque<Slice> open_;           ///< Those that follow `closed_`.
  std::vector<Interval> closed_;
};

}  // namespace tandem::load
