#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/option.hpp"

namespace tandem::spec {

struct Command {
  std::string name;  ///< As typed: `tandem load`.
  std::string summary;
  Options options;
  Options positionals;   ///< All optional; only the last may be repeatable.
  std::string examples;  ///< Shell commands, one a line. A test runs each.
};

/// Calls the setter of each option in `arguments`, which leave out the command's name. Returns
/// false after printing the help or the version. Throws UsageError, naming the option at fault.
bool parse_command_line(const Command& command, std::span<const std::string> arguments);

// For a program that reads its own command line.
void print_version();
void print_examples(std::string_view examples);

}  // namespace tandem::spec
