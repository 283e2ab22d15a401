#include <algorithm>
#include <utility>

#include "escapes.hpp"
#include "forms.hpp"
#include "harmless.hpp"
#include "tandem/process/child.hpp"

// The part of Scanner that reads a command line.
namespace tandem::spec::secrets {
namespace {

constexpr std::string_view shell_separators = " \t\r\n;&|()<>`";

/// The word that starts at `at`, without its quotes. Moves `at` past it.
Decoded take_shell_word(std::string_view line, std::size_t& at) {
  Decoded word;
  for (char quote = '\0'; at < line.size(); ++at) {
    const char c = line[at];
    if (!quote && shell_separators.find(c) != line.npos) break;
    if (!quote && line.substr(at).starts_with("$(")) continue;
    const std::size_t begin = at;
    const bool escapes = c == '\\' && at + 1 < line.size() && quote != '\'' &&
                         (!quote || std::string_view("$`\"\\\n").find(line[at + 1]) != line.npos);
    if (escapes) {
      if (line[++at] != '\n') word.append(line.substr(at, 1), begin, at + 1);
    } else if (c == quote || (!quote && (c == '\'' || c == '"'))) {
      quote = quote ? '\0' : c;
    } else {
      word.append(line.substr(at, 1), begin, at + 1);
    }
  }
  return word;
}

bool is_shell(std::string_view word) {
  word.remove_prefix(word.rfind('/') + 1);
  return word == "sh" || word == "bash" || word == "dash";
}

/// Whether an `echo` with this after it only prints, and hands its words to no program or file.
bool only_prints(std::string_view rest) {
  rest.remove_prefix(std::min(rest.find_first_of(";&|>)`\n"), rest.size()));
  return rest.starts_with(">&2") || rest.find_first_of("|>)`") != 0;
}

/// `--pool`, `-jar`, `-port` and `-Xmx1g`, but not `-pSECRET`.
bool is_option_alone(std::string_view word) {
  if (!word.starts_with('-') || word.find_first_of("= ") != word.npos) return false;
  if (word.starts_with("--")) return is_plain_name(word);
  return word.size() <= 5 || word.starts_with("-X") || is_known_name(word.substr(1));
}

}  // namespace

void Scanner::argument(std::string_view word, std::string_view option) {
  if (names_secret(option) &&
      !(word.starts_with("--") && is_plain_name(word.substr(0, word.find('='))))) {
    return value(option, word);
  }
  if (is_option_alone(word)) return;
  const std::size_t equals = word.find('=');
  if (word.starts_with("-XX:") && equals != word.npos) return value("", word.substr(equals + 1));
  if (equals != word.npos && is_plain_name(word.substr(0, equals))) {
    // As in JAVA_OPTS='-Xmx1g -Dkey=value'.
    const std::string_view given = word.substr(equals + 1);
    const bool holds_options = given.starts_with('-') && !names_secret(word.substr(0, equals));
    return holds_options && given.size() < 1024 ? command(given, false) : pair(word);
  }
  if (word.starts_with('-') && !word.starts_with("--")) return value("", word.substr(2));
  // As after `taskset` or `sudo`.
  if (!process::find_program(std::string(word))) value(option, word);
}

void Scanner::command(std::string_view line, bool starts_with_program) {
  const auto offset = static_cast<std::size_t>(line.data() - text_.data());
  // After `<<`, a new line is text and starts no command.
  const std::string_view starters = line.find("<<") == line.npos ? ";&|(`\n" : "";
  bool wants_program = starts_with_program;
  bool runs_shell = false;
  bool is_message = false;
  std::string option;
  for (std::size_t at = 0; at < line.size();) {
    if (shell_separators.find(line[at]) != line.npos) {
      if (starts_with_program && starters.find(line[at]) != line.npos) {
        wants_program = true;
        is_message = false;
        option.clear();
      }
      ++at;
      continue;
    }
    const Decoded word = take_shell_word(line, at);
    if (word.text.empty()) continue;
    Scanner inner(word.text, names_);
    const bool is_program = wants_program && word.text.find('=') == word.text.npos;
    if (runs_shell && option == "-c" && word.text.size() < line.size()) {
      inner.command(word.text, true);
    } else if (!(is_program || is_message) || !is_ordinary(word.text) ||
               word.text.find_first_of(":=") != word.text.npos) {
      inner.argument(word.text, option);
    }
    for (Finding& found : inner.findings) {
      if (found.begin != found.end) {
        found.begin = offset + word.begins[found.begin];
        found.end = offset + word.ends[found.end - 1];
      }
      findings.push_back(std::move(found));
    }
    if (is_program) {
      wants_program = word.text == "exec" || word.text == "env";
      is_message = word.text == "echo" && only_prints(line.substr(at));
    }
    const bool is_option = word.text.starts_with('-') && inner.findings.empty() &&
                           word.text.find('=') == word.text.npos;
    if (!is_option) runs_shell = is_shell(word.text);
    option = is_option ? word.text : "";
  }
}

}  // namespace tandem::spec::secrets
