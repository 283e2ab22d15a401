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

class ProgressObserver final : public TrialObserver {
 public:
  ProgressObserver(Progress& progress, const std::atomic<bool>& interrupted)
      : progress_(progress), interrupted_(interrupted) {}

  bool keep_going() override {
    progress_.redraw();
    return !interrupted_;
  }
  void say(const std::string& message) override { progress_.say(message); }

 private:
  Progress& progress_;
  const std::atomic<bool>& interrupted_;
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
bool save_run(RunFolder& folder, const Results& results, bool with_report) {
  const std::filesystem::path& path = folder.path();
  if (const auto failure = folder.save()) {
    print(stderr, fmt::format("tandem: {}\n", *failure));
    return false;
  }
  try {
    write_results(path, results);
    print(stdout, fmt::format("Results: {}\n", (path / "results.json").string()));
    stop_catching_interruptions();
    if (with_report) print(stdout, fmt::format("Report: {}\n", draw_report({"--", path})));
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
       "Exit with 1 if an arm is worse than the first by more than this, or fails more requests",
       spec::set_share(options.fail_if_worse)},
      {"no-report", "", "Write the results, but draw no report", spec::set_flag(options.no_report)},
  };
}

void run_trials(RunFolder& folder, Executor& executor, const Provenance& provenance,
                const Progress::Display& display, const std::atomic<bool>& interrupted) {
  const Plan& plan = folder.plan();
  const std::vector<Slot> slots = folder.missing();
  Progress progress(plan, slots, display);
  ProgressObserver observer(progress, interrupted);
  bool resumed = !folder.trials().empty();
  for (const Slot& slot : slots) {
    const FileStamps programs = provenance.programs(slot);
    const auto outcome = observer.keep_going() ? executor.run(slot, observer) : std::nullopt;
    if (!outcome) return;
    const ScenarioPlan& scenario = plan.scenarios[slot.scenario];
    folder.append({scenario.name, slot.point, slot.round, scenario.arms[slot.arm].name,
                   seed_of(plan, slot), std::exchange(resumed, false), *outcome,
                   unchanged(programs, provenance.programs(slot))});
    progress.finish_trial(*outcome);
  }
}

int run_scenarios(std::vector<spec::Scenario> scenarios, const std::string& name,
                  const RunOptions& options, const BackendRegistry& backends) {
  Machine machine = describe_machine();
  require_means(scenarios);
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
  const bool saved = save_run(folder, results, !options.no_report);
  if (!results.complete) return spec::exit_status::interrupted;
  std::optional<std::string> reason = reason_to_fail(results);
  if (!reason && !saved) reason = "some trials could not be saved";
  if (reason) print(stderr, fmt::format("Exit status 1: {}.\n", *reason));
  return reason ? spec::exit_status::failed : spec::exit_status::done;
}

}  // namespace tandem::runner
