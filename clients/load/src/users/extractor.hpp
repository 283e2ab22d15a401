#pragma once

#include <memory>
#include <string>

namespace re2 {
class RE2;
}

namespace tandem::load {

/// What a capture has found.
struct Captured {
  std::string text;
  bool is_json = false;  ///< The source of a value that is no string.
};

/// Finds values in the bodies that one thread reads. Each function says whether it found one.
class Extractor {
 public:
  Extractor();
  ~Extractor();

  /// A null is nothing. It may give `body` more capacity.
  bool find_json(std::string& body, const std::string& pointer, Captured& value);
  /// The first group, or without one the whole match.
  static bool find_match(const std::string& body, const re2::RE2& pattern, Captured& value);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace tandem::load
