#include "tandem/spec/command_line.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "tandem/spec/error.hpp"
#include "tandem/spec/reading/text.hpp"
#include "tandem/spec/redactor.hpp"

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

/// `name` is the option alone: what follows it may be a secret.
[[noreturn]] void refuse_option(const Command& command, std::string_view name,
                                std::string_view advice = "") {
  std::vector<std::string> known = {"--help", "--version"};
  for (const Option& option : command.options) known.push_back("--" + option.name);
  const std::string_view bare = name.substr(std::min(name.find_first_not_of('-'), name.size()));
  throw UsageError(fmt::format(
      "unknown option {}{}{} (see {} --help)", quoted_if_plain(name), advice,
      bare.size() > 1 ? text::nearest_hint("--" + std::string(bare), known) : "", command.name));
}

/// Checks a word that starts with a dash, and returns whether the next word is its value.
bool check_option(const Command& command, std::string_view word) {
  const auto ends_name = [](char c) { return c != '-' && !text::is_word_character(c); };
  const std::string_view name(word.begin(), std::ranges::find_if(word, ends_name));
  const Options& options = command.options;
  if (word == "-h" || word == "--help" || word == "--version") return false;
  if (word.starts_with("--")) {
    const auto option = std::ranges::find(options, name.substr(2), &Option::name);
    if (option == options.end()) refuse_option(command, name);
    if (word != name && word[name.size()] != '=') {
      throw UsageError(fmt::format("put = or a space outside the quotes after {}", name));
    }
    return word == name && !option->value_name.empty();
  }
  // Read as letters, `-host` would ask for the help, and `-method` for the method `ethod`.
  if (word[1] == 'h' || std::ranges::count(options, name.substr(1), &Option::name) != 0) {
    refuse_option(command, name, "; a long option starts with two dashes");
  }
  for (std::size_t at = 1; at < word.size(); ++at) {
    const auto option = std::ranges::find(options, word[at], &Option::letter);
    if (option == options.end()) refuse_option(command, std::string{'-', word[at]});
    if (!option->value_name.empty()) return at + 1 == word.size();
  }
  return false;
}

/// CLI11 would take `-h2` for `-h`, and quote the words after an option that it does not know.
void check_options(const Command& command, std::span<const std::string> arguments) {
  for (std::size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    const std::string& word = arguments[i];
    if (word.size() > 1 && word.starts_with('-') && check_option(command, word)) ++i;
  }
}

}  // namespace

void print_version() { fmt::print("tandem {}\n", TANDEM_VERSION); }

void print_examples(std::string_view examples) {
  if (examples.empty()) return;
  fmt::print("\nExamples:\n  {}\n", boost::replace_all_copy(std::string(examples), "\n", "\n  "));
}

bool parse_command_line(const Command& command, std::span<const std::string> arguments) {
  check_options(command, arguments);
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
  } catch (const CLI::ExtrasError&) {
    throw UsageError(fmt::format(
        "too many arguments; a value with spaces goes in quotes (see {} --help)", command.name));
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + " (see " + command.name + " --help)");
  }
  return true;
}

}  // namespace tandem::spec
