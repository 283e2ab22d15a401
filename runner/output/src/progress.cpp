#include "tandem/runner/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <utility>

#include "sentences.hpp"

namespace tandem::runner {
namespace {

std::string clock_text(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{}s", whole);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

std::string outcome_text(const Outcome& outcome) {
  if (const auto& measurement = outcome.measurement) {
    const double errors = measurement->traffic.error_rate().value_or(0);
    return words::rate(measurement->capacity_rps.value_or(measurement->traffic.goodput_rps)) +
           (errors > 0 ? fmt::format(", {} failed", words::percent(errors)) : "");
  }
  const char* word = outcome.status == Status::skipped ? "skipped: " : "spoiled: ";
  return (outcome.status == Status::failed ? "FAILED: " : word) +
         boost::replace_all_copy(outcome.reason, "\n", "\n    | ");
}

}  // namespace

Progress::Display Progress::standard_error() {
  Display display;
  display.write = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); };
  display.seconds = [] {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double>(now).count();
  };
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0) {
    display.columns = size.ws_col > 0 ? size.ws_col : 80;
  }
  return display;
}

Progress::Progress(const Plan& plan, std::vector<Slot> waiting, std::size_t finished,
                   Display display)
    : plan_(plan),
      waiting_(waiting.begin(), waiting.end()),
      display_(std::move(display)),
      finished_(finished),
      trial_began_(display_.seconds()) {
  if (waiting_.empty()) return;
  const auto budget_s = plan.scenarios[waiting_.front().scenario].budget_s;
  say(budget_s ? fmt::format("Running rounds until all is settled, for at most {} a point.",
                             clock_text(*budget_s))
               : fmt::format("Running {}: about {}.", words::count(waiting_.size(), "trial"),
                             clock_text(seconds_left())));
}

Progress::~Progress() { clear_line(); }

void Progress::redraw() {
  if (!display_.columns || waiting_.empty()) return;
  const std::string whole = fmt::format("{} {} left: {}{}", position(), clock_text(seconds_left()),
                                        intervals_, describe(plan_, waiting_.front()));
  const std::string line = fmt::format("{:.{}}", whole, *display_.columns - 1);
  if (line == line_) return;
  line_ = line;
  display_.write("\r\x1b[K" + line);
}

void Progress::say(const std::string& message) {
  clear_line();
  display_.write(message + '\n');
}

void Progress::finish_trial(const Slot& slot, const Outcome& outcome) {
  const std::string place = position();
  const double now = display_.seconds();
  last_took_[{slot.scenario, slot.point, 1, slot.arm}] = now - std::exchange(trial_began_, now);
  if (const auto found = std::ranges::find(waiting_, slot); found != waiting_.end())
    waiting_.erase(found);
  ++finished_;
  if (display_.columns && outcome.measurement) return;
  say(fmt::format("{} {} left: {}: {}", place, clock_text(seconds_left()), describe(plan_, slot),
                  outcome_text(outcome)));
}

void Progress::finish_round(const Slot& slot, const PointResult& point) {
  std::erase_if(waiting_, [&](const Slot& one) {
    return one.scenario == slot.scenario && one.point == slot.point;
  });
  for (std::size_t round = rounds_expected(plan_.scenarios[slot.scenario], point);
       round > slot.round; --round) {
    const std::vector<Slot> slots = round_of(plan_, {slot.scenario, slot.point, round});
    waiting_.insert(waiting_.begin(), slots.begin(), slots.end());
  }
  intervals_.clear();
  for (const Comparison& each : point.comparisons) {
    if (each.ratio && each.rounds >= least_rounds)
      intervals_ += fmt::format("{} {}; ", each.arm, ratio_words(each));
  }
  if (!display_.columns && !intervals_.empty()) {
    say(fmt::format("After round {}: {}{} left.", slot.round, intervals_,
                    clock_text(seconds_left())));
  }
  if (point.stopped) intervals_.clear();
}

double Progress::seconds_left() const {
  double seconds = 0;
  double of_this_round = 0;
  for (const Slot& slot : waiting_) {
    seconds += expected_seconds(slot);
    const Slot& next = waiting_.front();
    if (std::tie(slot.scenario, slot.point, slot.round) ==
        std::tie(next.scenario, next.point, next.round))
      of_this_round = seconds;
  }
  return seconds - std::min(display_.seconds() - trial_began_, of_this_round);
}

/// What this arm took last time, or else what its load takes.
double Progress::expected_seconds(Slot slot) const {
  slot.round = 1;
  const auto seen = last_took_.find(slot);
  if (seen != last_took_.end()) return seen->second;
  const ScenarioPlan& scenario = plan_.scenarios[slot.scenario];
  const PointPlan& point = scenario.points[slot.point];
  return point.load.trial_s - point.load.warmup_s + point.warmup_s_of(scenario.arms[slot.arm].name);
}

std::string Progress::position() const {
  return fmt::format("[{}/{}]", finished_ + 1,
                     finished_ + std::max<std::size_t>(waiting_.size(), 1));
}

void Progress::clear_line() {
  if (!line_.empty()) display_.write("\r\x1b[K");
  line_.clear();
}

}  // namespace tandem::runner
