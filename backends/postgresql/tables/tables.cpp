#include "tandem/postgresql/tables.hpp"

#include <csignal>
#include <cstdio>

#include "tandem/process/installation.hpp"

namespace tandem::postgresql {
namespace {

process::Launch launch_of_tables(const std::filesystem::path& setup,
                                 std::vector<std::string> environment) {
  process::Launch launch{.arguments = {Tables::program(), "--"},
                         .environment = std::move(environment),
                         .parting_signal = SIGTERM};
  if (!setup.empty()) launch.arguments.push_back(setup);
  return launch;
}

}  // namespace

std::filesystem::path Tables::program() { return process::sibling_program("tandem-tables"); }

Tables::Tables(const std::filesystem::path& setup, std::vector<std::string> environment,
               const std::function<bool()>& keep_waiting)
    : child_(launch_of_tables(setup, std::move(environment))) {
  constexpr std::string_view prefix = "schema ";
  std::string said;
  while (!child_.output_ended() && keep_waiting()) {
    const std::optional<std::string> line = child_.read_line(std::chrono::milliseconds(100));
    if (line && line->starts_with(prefix)) {
      schema_ = line->substr(prefix.size());
      return;
    }
    if (line) said += ": " + *line;
  }
  throw std::runtime_error("cannot make the tables" + said);
}

Tables::~Tables() {
  child_.signal(SIGTERM);
  const std::optional<process::Exit> exit = child_.wait(std::chrono::seconds(20));
  if (exit && exit->succeeded()) return;
  std::fprintf(stderr, "The database could not be told to DROP SCHEMA %s CASCADE.\n",
               schema_.c_str());
}

}  // namespace tandem::postgresql
