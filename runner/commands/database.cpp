#include "tandem/runner/database.hpp"

#include "commands.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::commands {

int database(Arguments arguments) {
  std::string setup;
  const spec::Command command{
      .name = "tandem database",
      .summary =
          "Starts a private PostgreSQL with Tandem's tables, or makes them in the one that "
          "TANDEM_DATABASE names, and removes it all at Ctrl-C.",
      .options = {{"setup", "FILE", "SQL to run in Tandem's schema", spec::set_text(setup)}},
      .examples = "tandem database\ntandem database --setup orders.sql"};
  if (spec::parse_command_line(command, arguments)) runner::keep_database(setup);
  return spec::exit_status::done;
}

}  // namespace tandem::commands
