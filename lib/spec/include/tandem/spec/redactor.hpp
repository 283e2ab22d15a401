#pragma once

#include <set>
#include <string>
#include <string_view>

namespace tandem::spec {

/// Takes secrets out of any text that is to be shown or saved.
class Redactor {
 public:
  static constexpr std::string_view mask = "[redacted]";

  /// From now on `secret` is masked wherever it appears; under four characters, as a whole word.
  void add(std::string_view secret);
  /// Adds the secrets that `text` shows by its form: see `operator()`.
  void learn(std::string_view text);

  /// Masks what was added, the values of `Authorization` and `Cookie` headers, and the passwords
  /// in URLs. A stream can be passed line by line.
  std::string operator()(std::string_view text) const;
  /// For a title or a message, in which `authorization:` is a word and starts no header.
  std::string prose(std::string_view text) const;

 private:
  std::set<std::string> secrets_;
};

}  // namespace tandem::spec
