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

#include "tandem/runner/formats.hpp"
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

bool write_durably(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written < 0) return false;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
  return ::fdatasync(descriptor) == 0;
}

/// A reader, or a kill, finds the old file or the new one and never a part.
void replace_file(const fs::path& file, std::string_view text) {
  const std::string draft = fmt::format("{}.{}.part", file.string(), ::getpid());
  const net::Descriptor out(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!out || !write_durably(out.get(), text) || ::rename(draft.c_str(), file.c_str()) != 0) {
    fail_on("write", file);
  }
}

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
    if (!slot || !seen.insert(*slot).second) {
      throw spec::UsageError(place + ": this trial is not in plan.json, or comes twice");
    }
  }
  return trials;
}

std::optional<std::string> difference_from(const Plan& stored, const Plan& plan) {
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

}  // namespace

RunFolder::RunFolder(fs::path path, Plan plan, Mode mode)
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
  if (resuming) take_over_run();
  replace_file(path_ / "plan.json", to_json(plan_));
}

void RunFolder::take_over_run() {
  Plan stored = read_plan(path_);
  if (const auto difference = difference_from(stored, plan_)) {
    throw spec::UsageError(
        fmt::format("cannot resume the run in {}: {}. Repeat its command, or choose another --out",
                    path_.string(), *difference));
  }
  if (plan_.fail_if_worse) stored.fail_if_worse = plan_.fail_if_worse;
  plan_ = std::move(stored);
  const fs::path file = path_ / "trials.jsonl";
  trials_ = read_trials(file, plan_);
  resize_file(file, whole_lines_of(file).size());
}

void RunFolder::append(const Trial& trial) {
  const std::string line = to_json(trial);
  if (!write_durably(journal_.get(), line)) fail_on("write", path_ / "trials.jsonl");
  // As the file has it, so that results come out the same when they are made again from there.
  trials_.push_back(trial_from_json(line));
}

void write_results(const fs::path& folder, const Results& results) {
  replace_file(folder / "results.csv", to_csv(results));
  replace_file(folder / "results.json", to_json(results));
}

void complete_results(const fs::path& folder) {
  const fs::path results = folder / "results.json";
  if (!is_directory(folder) || !exists(folder / "plan.json")) return;
  if (exists(results) && parsed(results, content_of(results), results_are_complete)) return;
  const Plan plan = read_plan(folder);
  write_results(folder, analyse(plan, read_trials(folder / "trials.jsonl", plan)));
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
