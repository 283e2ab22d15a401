#pragma once

#include <bitset>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/load.hpp"

// What a user passes to a server is shown only where it is known to be harmless.
// docs/scenarios.md has the rule.
namespace tandem::spec {

/// How a text that is passed to a server is made up.
enum class Form {
  header,   ///< `Name: value`
  target,   ///< A path with its query.
  url,      ///< With or without its scheme.
  body,     ///< JSON, a form, or anything else.
  route,    ///< `[WEIGHT] [METHOD] /PATH [BODY|@FILE]`
  command,  ///< For a shell.
  sql,
  value,
  password,
};

/// What is public beside the words that are harmless anywhere.
struct PublicNames {
  std::filesystem::path folder;  ///< The names of files that exist, counted from here.
  std::set<std::string, std::less<>> words;
};

/// Takes secrets out of any text that is to be shown or saved. It finds the ones it knows also
/// where they are percent-encoded, escaped as in JSON, C or HTML, or in base64.
class Redactor {
 public:
  static constexpr std::string_view mask = "[redacted]";
  struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  Redactor() = default;
  explicit Redactor(PublicNames names) : public_(std::move(names)) {}

  /// `secret` is one, whatever it looks like.
  void add(std::string_view secret);
  /// Adds the value of this environment variable, unless it is harmless.
  void learn_variable(const std::string& name);
  /// Adds the parts of `text` that are not known to be harmless.
  void learn(Form form, std::string_view text);
  /// The same for the URL, the requests and the launcher.
  void learn(const LoadSpec& load);
  /// The same for the first 100,000 cells.
  void learn(const DataFile& file);

  /// `text` with only its harmless parts left.
  std::string shown(Form form, std::string_view text) const;
  /// For what another program wrote: masks all that was added, the values of `Authorization` and
  /// `Cookie` headers, and the passwords in URLs. A stream can be passed line by line.
  std::string operator()(std::string_view text) const;
  /// For a title or a message of Tandem's. A number or an ordinary word is masked only where it
  /// stands as a value, as after `=`, so figures stay whole.
  std::string prose(std::string_view text) const;

 private:
  /// In rising order of how widely they are masked.
  enum class Kind {
    word,     ///< Ordinary, and only not known to be harmless.
    slight,   ///< A secret that is a number or very short, and so turns up by chance.
    secret,   ///< Any other.
    encoded,  ///< The middle of one in base64, which takes its neighbours with it.
  };
  enum class Text { given, prose, foreign };

  void add(std::string_view secret, bool is_certain);
  void add_spelling(const std::string& spelling, Kind kind);
  void find_known(std::string_view text, Text origin, std::vector<Span>& spans) const;
  std::string masked(std::string_view text, Text origin, std::vector<Span> spans) const;

  PublicNames public_;
  std::map<std::string, Kind, std::less<>> secrets_;
  std::bitset<1 << 16> openings_;  ///< The first two bytes of each, to pass over most of a log.
};

/// `text` in quotes, for a message that refuses it; masked unless it reads as a word or a number.
std::string quoted_if_plain(std::string_view text);

/// Adds ` #1`, ` #2` and so on to those of `shown` that are equal where `originals` differ.
void tell_apart(std::span<const std::string> originals, std::span<std::string> shown);

/// Gives each request whose name would show a secret a name that does not, and keeps them apart.
void name_requests(const Redactor& redactor, LoadSpec& load);

}  // namespace tandem::spec
