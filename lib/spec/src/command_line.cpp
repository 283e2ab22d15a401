#include "tandem/spec/command_line.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "tandem/spec/error.hpp"

namespace tandem::spec {
namespace {

void declare(CLI::App& app, const Option& option, const std::string& label) {
  const auto set = [&option, label](const std::string& text) {
    try {
      option.set(text, Source::command_line);
    } catch (const UsageError& error) {
      throw UsageError(label + ": " + error.what());
    }
  };
  const std::string names = option.letter ? std::string{'-', option.letter, ','} + label : label;
  const bool is_positional = !label.starts_with('-');
  if (option.value_name.empty() && !is_positional) {
    app.add_flag_function(
        names, [set](std::int64_t count) { set(count > 0 ? "true" : "false"); }, option.help);
    return;
  }
  const CLI::callback_t set_each = [set](const CLI::results_t& values) {
    for (const std::string& value : values) set(value);
    return true;
  };
  CLI::Option* declared = app.add_option(names, set_each, option.help);
  declared->type_name(is_positional ? "" : option.value_name);
  declared->multi_option_policy(option.repeatable ? CLI::MultiOptionPolicy::TakeAll
                                                  : CLI::MultiOptionPolicy::TakeLast);
  if (is_positional && option.repeatable) declared->expected(1, -1)->allow_extra_args();
}

}  // namespace

void print_version() { fmt::print("tandem {}\n", TANDEM_VERSION); }

void print_examples(std::string_view examples) {
  if (examples.empty()) return;
  fmt::print("\nExamples:\n  {}\n", boost::replace_all_copy(std::string(examples), "\n", "\n  "));
}

bool parse_command_line(const Command& command, std::span<const std::string> arguments) {
  CLI::App app(command.summary, command.name);
  app.set_version_flag("--version", "");
  for (const Option& option : command.options) declare(app, option, "--" + option.name);
  for (const Option& option : command.positionals) declare(app, option, option.name);
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForVersion&) {
    print_version();
    return false;
  } catch (const CLI::CallForHelp&) {
    // Not as CLI11's footer, whose long lines it breaks.
    fmt::print("{}\n", boost::trim_copy(app.help()));
    print_examples(command.examples);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + " (see " + command.name + " --help)");
  }
  return true;
}

}  // namespace tandem::spec
