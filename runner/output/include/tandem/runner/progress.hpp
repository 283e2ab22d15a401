#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/runner/plan.hpp"

namespace tandem::runner {

/// Tells where a run is and how long it has left: on a terminal in one line that is redrawn, and
/// elsewhere in a line for each trial.
class Progress {
 public:
  struct Display {
    std::function<void(std::string_view)> write;
    std::function<double()> seconds;     ///< Any steady clock.
    std::optional<std::size_t> columns;  ///< Present for a terminal.
  };
  static Display standard_error();

  /// `waiting` holds the trials that are still to run, in order, after `finished` others.
  Progress(const Plan& plan, std::vector<Slot> waiting, std::size_t finished, Display display);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void redraw();
  void say(const std::string& message);
  void finish_trial(const Slot& slot, const Outcome& outcome);
  /// Under `auto`, after the round of this slot: shows the intervals, and guesses the rounds anew.
  void finish_round(const Slot& slot, const PointResult& point);
  double seconds_left() const;

 private:
  double expected_seconds(Slot slot) const;
  std::string position() const;
  void clear_line();

  const Plan& plan_;
  std::deque<Slot> waiting_;
  Display display_;
  std::size_t finished_;
  double trial_began_;
  std::map<Slot, double> last_took_;  ///< By the slot of the arm's first round.
  std::string intervals_;
  std::string line_;
};

}  // namespace tandem::runner
