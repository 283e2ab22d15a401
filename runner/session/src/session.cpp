#include "tandem/runner/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tandem/runner/interrupt.hpp"
#include "tandem/runner/machine.hpp"
#include "tandem/runner/output.hpp"
#include "tandem/runner/preflight.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::runner {
namespace {

/// Saves the trials of a run as they end, and shows how far it has come.
class Recorder final : public TrialObserver {
 public:
  Recorder(RunFolder& folder, const Provenance& provenance, Progress& progress,
           const Progress::Display& display, const std::atomic<bool>& interrupted)
      : folder_(folder),
        provenance_(provenance),
        progress_(progress),
        display_(display),
        interrupted_(interrupted) {}

  void run(std::span<const Slot> round, Executor& executor) {
    for (const Slot& slot : round) programs_[slot.arm] = provenance_.programs(slot);
    if (!round.empty() && keep_going()) executor.run(round, *this);
  }

  bool keep_going() override {
    progress_.redraw();
    return !interrupted_;
  }
  void say(const std::string& message) override { progress_.say(message); }

  void save(const Slot& slot, const Outcome& outcome) override {
    const ScenarioPlan& scenario = folder_.plan().scenarios[slot.scenario];
    const double now = display_.seconds();
    folder_.append({scenario.name, slot.point, slot.round, scenario.arms[slot.arm].name,
                    seed_of(folder_.plan(), slot), std::exchange(resumed_, false), outcome,
                    unchanged(programs_[slot.arm], provenance_.programs(slot)),
                    now - std::exchange(last_saved_, now)});
    progress_.finish_trial(slot, outcome);
  }

 private:
  RunFolder& folder_;
  const Provenance& provenance_;
  Progress& progress_;
  const Progress::Display& display_;
  const std::atomic<bool>& interrupted_;
  std::map<std::size_t, FileStamps> programs_;  ///< By arm, from before the round.
  bool resumed_ = !folder_.trials().empty();
  double last_saved_ = display_.seconds();
};

std::filesystem::path folder_path(const std::string& name, const RunOptions& options) {
  if (options.out) return *options.out;
  if (!options.resume) return new_folder_for(name);
  if (const auto latest = latest_folder_for(name)) return *latest;
  throw spec::UsageError(
      fmt::format("results/ holds no run of {} to resume; name its folder with --out", name));
}

/// Unlike fmt::print it does not throw, so a stream on a full disk cannot change the exit status.
void print(std::FILE* stream, const std::string& text) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

/// Returns whether the trials are on disk, from which all the rest can be made again.
bool save_run(RunFolder& folder, const Results& results, const RunOptions& options) {
  const std::filesystem::path& path = folder.path();
  if (const auto failure = folder.save()) {
    print(stderr, fmt::format("tandem: {}\n", *failure));
    return false;
  }
  try {
    write_results(path, results);
    if (options.junit) replace_file(*options.junit, to_junit(results));
    print(stdout, fmt::format("Results: {}\n", (path / "results.json").string()));
    stop_catching_interruptions();
    if (!options.no_report) print(stdout, fmt::format("Report: {}\n", draw_report({"--", path})));
  } catch (const std::exception& error) {
    print(stderr, fmt::format("tandem: {}\nThe trials are saved, for `tandem report {}`.\n",
                              error.what(), path.string()));
  }
  return true;
}

}  // namespace

spec::Options run_options(RunOptions& options) {
  return {
      {"out", "DIR", "Where the results go (results/NAME-TIME)", spec::set_text(options.out)},
      {"seed", "N", "For the order of the arms and all random draws (1)",
       spec::set_count(options.seed, 0, INT64_MAX)},
      {"resume", "", "Go on with a run that was cut short", spec::set_flag(options.resume)},
      {"fail-if-worse", "SHARE",
       "Exit with 1 if an arm is worse than the first by more than this, and with 3 if undecided",
       spec::set_share(options.fail_if_worse)},
      {"allow-undecided", "", "Exit with 0 if the gate is undecided",
       spec::set_flag(options.allow_undecided)},
      {"junit", "FILE", "Write the gate's checks as JUnit test cases",
       spec::set_text(options.junit)},
      {"no-report", "", "Write the results, but draw no report", spec::set_flag(options.no_report)},
  };
}

void run_trials(RunFolder& folder, Executor& executor, const Provenance& provenance,
                const Progress::Display& display, const std::atomic<bool>& interrupted) {
  const Plan& plan = folder.plan();
  const std::vector<Slot> slots = folder.missing();
  const auto counts = [](const Trial& trial) { return trial.outcome.counts(); };
  Progress progress(plan, slots,
                    static_cast<std::size_t>(std::ranges::count_if(folder.trials(), counts)),
                    display);
  Recorder recorder(folder, provenance, progress, display, interrupted);
  for (auto next = slots.begin(); next != slots.end() && !interrupted;) {
    Slot at = *next;
    const auto is_elsewhere = [&](const Slot& one) {
      return one.scenario != at.scenario || one.point != at.point;
    };
    const auto round_end = std::find_if(next, slots.end(), [&](const Slot& one) {
      return is_elsewhere(one) || one.round != at.round;
    });
    recorder.run({next, round_end}, executor);
    next = round_end;
    if (!plan.scenarios[at.scenario].budget_s) continue;
    // Under `auto` the rounds that have begun are completed, and each further one is decided on.
    for (PointResult point; !interrupted; recorder.run(round_of(plan, at), executor)) {
      point = analyse_point(plan, folder.trials(), at);
      if (next != slots.end() && !is_elsewhere(*next) && next->round <= point.rounds) break;
      next = std::find_if(next, slots.end(), is_elsewhere);
      at.round = point.rounds;
      progress.finish_round(at, point);
      if (point.stopped) break;
      ++at.round;
    }
  }
}

int run_scenarios(std::vector<spec::Scenario> scenarios, const std::string& name,
                  const RunOptions& options, const BackendRegistry& backends) {
  if (options.junit && !options.fail_if_worse)
    throw spec::UsageError("--junit needs a gate: give --fail-if-worse too");
  if (options.junit && !is_directory(std::filesystem::absolute(*options.junit).parent_path())) {
    std::filesystem::create_directories(std::filesystem::path(*options.junit).parent_path());
  }
  Machine machine = describe_machine();
  require_means(scenarios);
  read_recordings(scenarios);
  reach_hosts(scenarios);
  for (const std::string& message : fit_open_files(scenarios, machine.open_files)) {
    fmt::print(stderr, "{}\n", message);
  }
  const std::uint64_t seed = options.seed.value_or(scenarios.front().points.front().load.seed);
  Plan plan = make_plan(scenarios, std::move(machine), seed);
  plan.fail_if_worse = options.fail_if_worse;
  const Provenance provenance = provenance_of(scenarios);
  RunFolder folder(folder_path(name, options), std::move(plan),
                   options.resume ? RunFolder::Mode::resume : RunFolder::Mode::fresh, provenance);
  if (options.seed && options.seed != folder.plan().seed) {
    throw spec::UsageError(fmt::format("cannot resume the run in {}: its seed is {}",
                                       folder.path().string(), folder.plan().seed));
  }

  if (folder.missing().empty()) {
    fmt::print(stderr, "Nothing is left to run: these results are from {}.\n",
               folder.plan().started);
  }

  const std::atomic<bool>& interrupted = catch_interruptions();
  run_trials(folder, *make_executor(folder.plan(), scenarios, backends, folder.path() / "logs"),
             provenance, Progress::standard_error(), interrupted);

  const Results results = folder.results();
  print(stdout, '\n' + to_text(results));
  const bool saved = save_run(folder, results, options);
  if (!results.complete) return spec::exit_status::interrupted;
  std::optional<std::string> reason = reason_to_fail(results);
  if (!reason && !saved) reason = "some trials could not be saved";
  if (reason) print(stderr, fmt::format("Exit status 1: {}.\n", *reason));
  if (reason) return spec::exit_status::failed;
  if (!results.gate || results.gate->outcome != GateOutcome::undecided || options.allow_undecided) {
    return spec::exit_status::done;
  }
  print(stderr, "Exit status 3: the gate is undecided.\n");
  return spec::exit_status::undecided;
}

}  // namespace tandem::runner
