#include "tandem/runner/folder.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

#include "tandem/results/json.hpp"
#include "tandem/runner/output.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::runner {
namespace {

namespace fs = std::filesystem;

const fs::path default_parent = "results";

[[noreturn]] void fail_on(std::string_view action, const fs::path& file) {
  throw spec::UsageError(
      fmt::format("cannot {} {}: {}", action, file.string(), std::strerror(errno)));
}

std::string content_of(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) fail_on("read", file);
  return (std::ostringstream() << stream.rdbuf()).str();
}

/// Leaves in `text` what could not be written.
bool write_durably(int descriptor, std::string& text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written < 0) return false;
    text.erase(0, static_cast<std::size_t>(written));
  }
  return ::fdatasync(descriptor) == 0;
}

}  // namespace

void replace_file(const fs::path& file, std::string text) {
  const std::string draft = fmt::format("{}.{}.part", file.string(), ::getpid());
  const net::Descriptor out(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!out || !write_durably(out.get(), text) || ::rename(draft.c_str(), file.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    errno = cause;
    fail_on("write", file);
  }
}

namespace {

/// Calls `parse`, and blames `place` for what it throws.
auto parsed(const std::string& place, std::string_view text, auto parse) {
  try {
    return parse(text);
  } catch (const std::exception&) {
    throw spec::UsageError(place + ": this is damaged, or from another version of Tandem");
  }
}

Plan read_plan(const fs::path& folder) {
  const fs::path file = folder / "plan.json";
  return parsed(file, content_of(file), plan_from_json);
}

/// Without a last line that a kill cut short.
std::string whole_lines_of(const fs::path& file) {
  const std::string text = content_of(file);
  return text.substr(0, text.rfind('\n') + 1);
}

std::vector<Trial> read_trials(const fs::path& file, const Plan& plan) {
  std::istringstream lines(whole_lines_of(file));
  std::vector<Trial> trials;
  std::set<Slot> seen;
  for (std::string line; std::getline(lines, line);) {
    const std::string place = fmt::format("{}:{}", file.string(), trials.size() + 1);
    trials.push_back(parsed(place, line, trial_from_json));
    const std::optional<Slot> slot = slot_of(plan, trials.back());
    if (!slot || seen.contains(*slot)) {
      throw spec::UsageError(place + ": this trial is not in plan.json, or comes twice");
    }
    if (trials.back().outcome.counts()) seen.insert(*slot);
  }
  return trials;
}

std::optional<std::string> difference_from(const Plan& stored, const Plan& plan,
                                           std::string_view inputs) {
  const auto names = [](const ScenarioPlan& scenario) -> auto& { return scenario.name; };
  if (!std::ranges::equal(stored.scenarios, plan.scenarios, {}, names, names)) {
    return "it has other scenarios";
  }
  for (std::size_t index = 0; index < plan.scenarios.size(); ++index) {
    if (stored.scenarios[index].resolved == plan.scenarios[index].resolved) continue;
    return fmt::format("its {} has other settings", plan.scenarios[index].name);
  }
  const auto identity = [](const Machine& m) { return std::tie(m.cpu, m.cpu_sets, m.kernel); };
  if (identity(stored.machine) != identity(plan.machine))
    return "it had other CPUs or another kernel";
  if (!stored.inputs_digest) return "an earlier version of Tandem made it";
  if (stored.inputs_digest != digest_of(inputs, stored.inputs_digest)) {
    return "a variable, a secret, a body file or a setup file has changed";
  }
  return std::nullopt;
}

void refuse_earlier_results(const fs::path& folder) {
  for (const char* name :
       {"plan.json", "trials.jsonl", "results.json", "results.csv", "report.html", "report.md"}) {
    std::error_code absent;
    if (file_size(folder / name, absent) == 0 || absent) continue;
    throw spec::UsageError(fmt::format(
        "{} already holds results ({}), which are never overwritten. Choose another --out, or go "
        "on with an unfinished run by --resume",
        folder.string(), name));
  }
}

/// What a command loads as it runs, and what answers at a URL, cannot be seen from here.
bool has_outside_servers(const Plan& plan) {
  return std::ranges::any_of(plan.scenarios, [](const ScenarioPlan& scenario) {
    return std::ranges::any_of(
        scenario.arms, [](const ArmPlan& arm) { return arm.kind != spec::Arm::Kind::model; });
  });
}

}  // namespace

RunFolder::RunFolder(fs::path path, Plan plan, Mode mode, const Provenance& provenance)
    : path_(std::move(path)), plan_(std::move(plan)) {
  std::error_code error;
  create_directories(path_, error);
  if (error) {
    throw spec::UsageError(
        fmt::format("cannot make {}: {}. Name a folder that you can write to with --out",
                    path_.string(), error.message()));
  }
  const bool resuming = mode == Mode::resume && exists(path_ / "plan.json");
  if (!resuming) refuse_earlier_results(path_);
  const fs::path file = path_ / "trials.jsonl";
  journal_.reset(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!journal_) fail_on("write", file);
  if (::flock(journal_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw spec::UsageError(fmt::format("another run is writing to {}", path_.string()));
  }
  if (resuming) {
    take_over_run(provenance);
  } else {
    plan_.inputs_digest = digest_of(provenance.inputs);
  }
  replace_file(path_ / "plan.json", to_json(plan_));
}

void RunFolder::take_over_run(const Provenance& provenance) {
  const auto refuse = [this](const std::string& cause, std::string_view advice) {
    throw spec::UsageError(
        fmt::format("cannot resume the run in {}: {}. {}", path_.string(), cause, advice));
  };
  Plan stored = read_plan(path_);
  if (const auto difference = difference_from(stored, plan_, provenance.inputs)) {
    refuse(*difference, "Repeat its command, or choose another --out");
  }
  if (plan_.fail_if_worse) stored.fail_if_worse = plan_.fail_if_worse;
  plan_ = std::move(stored);
  const fs::path file = path_ / "trials.jsonl";
  trials_ = read_trials(file, plan_);
  if (const auto name = changed_program(plan_, trials_, provenance)) {
    refuse(*name + " has changed since its trials", "Choose another --out");
  }
  if (missing().empty() && plan_.fail_if_worse && has_outside_servers(plan_)) {
    refuse("it has finished, and its gate says nothing about the servers as they are now",
           "Choose another --out; `tandem report` draws the old run");
  }
  resize_file(file, whole_lines_of(file).size());
  // If this run is killed, the results that it found must not pass for its own.
  if (!missing().empty()) remove(path_ / "results.json");
}

std::vector<Slot> RunFolder::missing() const {
  std::set<Slot> finished;
  for (const Trial& trial : trials_) {
    if (trial.outcome.counts()) finished.insert(slot_of(plan_, trial).value());
  }
  std::vector<Slot> slots;
  for (Slot at; at.scenario < plan_.scenarios.size(); ++at.scenario) {
    const ScenarioPlan& scenario = plan_.scenarios[at.scenario];
    for (at.point = 0; at.point < scenario.points.size(); ++at.point) {
      const std::size_t rounds = scenario.budget_s && !trials_.empty()
                                     ? rounds_expected(scenario, analyse_point(plan_, trials_, at))
                                     : scenario.rounds;
      for (at.round = 1; at.round <= rounds; ++at.round) {
        std::ranges::copy_if(round_of(plan_, at), back_inserter(slots),
                             [&](const Slot& slot) { return !finished.contains(slot); });
      }
    }
  }
  return slots;
}

Results RunFolder::results() const { return with_sentences(analyse(plan_, trials_), plan_); }

void RunFolder::append(const Trial& trial) {
  const std::string line = to_json(trial);
  // As the file has it, so that results come out the same when they are made again from there.
  trials_.push_back(trial_from_json(line));
  unsaved_ += line;
  save();
}

std::optional<std::string> RunFolder::save() {
  if (write_durably(journal_.get(), unsaved_)) return std::nullopt;
  return fmt::format("cannot write {}: {}", (path_ / "trials.jsonl").string(),
                     std::strerror(errno));
}

void write_results(const fs::path& folder, const Results& results) {
  replace_file(folder / "results.csv", to_csv(results));
  replace_file(folder / "summary.md", to_markdown(results));
  replace_file(folder / "results.json", to_json(results));
}

void complete_results(const fs::path& folder) {
  if (!is_directory(folder) || !exists(folder / "plan.json")) return;
  const fs::path file = folder / "results.json";
  const auto stored = trial_counts_in(exists(file) ? content_of(file) : "");
  if (stored && stored->finished == stored->planned) return;
  const Plan plan = read_plan(folder);
  const Results results =
      with_sentences(analyse(plan, read_trials(folder / "trials.jsonl", plan)), plan);
  if (!stored || stored->finished != results.trials.finished) write_results(folder, results);
}

fs::path new_folder_for(const std::string& name) {
  for (std::time_t time = std::time(nullptr);; ++time) {
    fs::path path = default_parent / fmt::format("{}-{:%Y%m%d-%H%M%S}", name, fmt::gmtime(time));
    std::error_code unreadable;  // Making the folder will say so.
    if (!exists(path, unreadable)) return path;
  }
}

std::optional<fs::path> latest_folder_for(const std::string& name) {
  const std::size_t length = new_folder_for(name).filename().string().size();
  std::optional<fs::path> latest;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(default_parent, absent)) {
    const std::string found = entry.path().filename();
    if (found.size() == length && found.starts_with(name + '-') && entry.path() > latest) {
      latest = entry.path();
    }
  }
  return latest;
}

}  // namespace tandem::runner
