#include "launcher.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/tokenizer.hpp>
#include <csignal>
#include <sstream>

#include "tandem/load/rank.hpp"
#include "tandem/process/installation.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::load {
namespace {

constexpr std::size_t most_remarks = 20;

/// Quotes and backslashes keep a word together. No shell sees it, so nothing else is special.
std::vector<std::string> words_of(const std::string& line) {
  using Separator = boost::escaped_list_separator<char>;
  const boost::tokenizer<Separator> tokens(line, Separator("\\", " \t\n", "\"'"));
  std::vector<std::string> words(tokens.begin(), tokens.end());
  std::erase(words, "");
  return words;
}

}  // namespace

std::vector<std::string> launch_command(const std::string& launcher, const std::string& program) {
  std::vector<std::string> words = words_of(launcher);
  const auto names = [&words](std::string_view name) {
    return std::ranges::any_of(words, [name](const std::filesystem::path& word) {
      return word.stem() == name;  // Debian has mpirun.openmpi too.
    });
  };
  // Left to themselves, both may confine a rank and all its threads to one core.
  if (names("mpirun") || names("mpiexec")) {
    words.insert(words.end(), {"--bind-to", "none", "--stdin", "all"});
  } else if (names("srun")) {
    words.insert(words.end(), {"--cpu-bind=none", "--input=all", "--kill-on-bad-exit=1"});
  } else {
    throw spec::UsageError(
        "--launcher takes Open MPI's mpirun or Slurm's srun, as in 'mpirun --host one,two'");
  }
  words.insert(words.end(), {program, "load", std::string(as_rank)});
  return words;
}

Launcher::Launcher(const std::string& launcher, const std::vector<int>& cpus)
    : child_({.arguments = launch_command(launcher, process::own_program()),
              .cpus = cpus,
              .parting_signal = SIGTERM,
              .takes_input = true}) {}

Launcher::~Launcher() {
  tell("quit");
  child_.close_input();
  child_.wait(std::chrono::seconds(2));
}

// A launcher that takes no more has ended, which `listen` finds out.
void Launcher::tell(const std::string& line) { child_.write(line + '\n'); }

std::optional<Launcher::Message> Launcher::listen(process::Duration patience) {
  while (const std::optional<std::string> line = child_.read_line(patience)) {
    Message message;
    std::istringstream fields(line->substr(std::min(line->size(), rank_prefix.size())));
    if (line->starts_with(rank_prefix) && fields >> message.rank >> message.word) {
      std::getline(fields >> std::ws, message.text);
      if (message.word != "error") return message;
      throw RankLost(fmt::format("rank {}: {}", message.rank, message.text));
    }
    if (line->find_first_not_of("- \t") != std::string::npos && remarks_.size() < most_remarks) {
      remarks_.push_back(boost::trim_copy(line->substr(0, 200)));
    }
    patience = {};
  }
  const auto exit = child_.wait(child_.output_ended() ? patience : process::Duration::zero());
  if (exit) throw RankLost(fmt::format("the launcher {}{}", exit->describe(), remarks()));
  return std::nullopt;
}

std::string Launcher::remarks() const {
  return remarks_.empty() ? "" : fmt::format(": {}", fmt::join(remarks_, " "));
}

}  // namespace tandem::load
