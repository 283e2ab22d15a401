#pragma once

#include <span>
#include <string>
#include <vector>

#include "tandem/spec/option.hpp"

namespace tandem::spec {

struct Command {
  std::string name;  ///< As typed: `tandem load`.
  std::string summary;
  Options options;
  Options positionals;   ///< All optional; only the last may be repeatable.
  std::string examples;  ///< Shown at the end of the help.
};

/// Calls the setter of each option in `arguments`, which leave out the command's name. Returns
/// false after printing the help or the version. Throws UsageError, naming the option at fault.
bool parse_command_line(const Command& command, std::span<const std::string> arguments);

}  // namespace tandem::spec
