#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tandem/runner/plan.hpp"

// What became of a trial's messages. docs/messaging.md defines each figure.
namespace tandem::runner {

/// Adds up the lines of the servers' journal, which may come in any order.
class Ledger {
 public:
  using Time = std::chrono::nanoseconds;  ///< On the monotonic clock.

  /// Throws std::runtime_error for a line that no server wrote.
  void add(const std::string& line);

  /// Messages that were sent by `time` and have not finished.
  std::size_t open_from_before(Time time) const;

  struct Span {
    Time start;     ///< Of the window.
    Time end;       ///< Of the window.
    Time load_end;  ///< Later messages, which only a supplier sends, are left out.
    Time given_up;  ///< When the waiting ended.
    bool stalled;   ///< Nothing was moving by then, so what is still open is lost.
  };

  /// Puts the latencies from end to end into `buckets`, if it is given.
  MessageFigures figures(const Span& span, Buckets* buckets = nullptr) const;

 private:
  struct Entry {
    std::optional<Time> sent;
    std::size_t ends_due = 0;
    std::size_t ends_reached = 0;
    std::vector<std::string> reached_by;
    Time last_end{};
    bool failed = false;
    bool repeated = false;

    bool finished() const { return ends_reached >= ends_due; }
  };

  std::unordered_map<std::uint64_t, Entry> entries_;
  std::unordered_map<std::uint64_t, Time> open_;  ///< With the time of sending.
};

}  // namespace tandem::runner
