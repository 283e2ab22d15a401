#pragma once

#include <istream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tandem::traces {

struct BadJson : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct JsonCutOff : BadJson {
  JsonCutOff() : BadJson("the JSON is cut off") {}
};

/// Walks the outer levels of JSON of any size, and cuts out the values that a parser should read.
/// A view is valid until the next call. Throws BadJson.
class JsonStream {
 public:
  static constexpr int end = -1;

  explicit JsonStream(std::istream& input) : input_(input) {}

  /// The next byte that is not white space, or `end`. It is not consumed.
  int peek();
  /// Up to so many of the next bytes, which are not consumed.
  std::string_view ahead(std::size_t count);
  void advance(std::size_t count) { at_ += count; }
  /// The next value's text, of which only the quotes and brackets are checked.
  std::string_view value();
  std::size_t line() const;

  /// `visit` consumes one element.
  void each_element(const auto& visit) {
    if (peek() == 'n' && value() == "null") return;
    expect('[');
    if (take(']')) return;
    do {
      visit();
    } while (take(','));
    expect(']');
  }

  /// `visit` is given a key, and consumes its value.
  void each_member(const auto& visit) {
    expect('{');
    if (take('}')) return;
    do {
      const std::string name = key();
      visit(name);
    } while (take(','));
    expect('}');
  }

 private:
  bool read_more();
  bool take(char wanted);
  void expect(char wanted);
  std::string key();

  std::istream& input_;
  std::string buffer_;
  std::size_t at_ = 0;
  std::size_t earlier_lines_ = 0;
};

}  // namespace tandem::traces
