#include "json_stream.hpp"

#include <algorithm>

namespace tandem::traces {
namespace {

constexpr std::size_t chunk_size = std::size_t{64} << 10;
constexpr std::size_t largest_value = std::size_t{64} << 20;

bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

}  // namespace

bool JsonStream::read_more() {
  earlier_lines_ = line() - 1;
  buffer_.erase(0, at_);
  at_ = 0;
  const std::size_t held = buffer_.size();
  if (held > largest_value) throw BadJson("one value is larger than the limit of 64 MiB");
  buffer_.resize(held + chunk_size);
  input_.read(buffer_.data() + held, chunk_size);
  buffer_.resize(held + static_cast<std::size_t>(input_.gcount()));
  return buffer_.size() > held;
}

std::size_t JsonStream::line() const {
  const std::string_view passed(buffer_.data(), at_);
  return earlier_lines_ + static_cast<std::size_t>(std::ranges::count(passed, '\n')) + 1;
}

int JsonStream::peek() {
  for (; at_ < buffer_.size() || read_more(); ++at_) {
    if (!is_json_space(buffer_[at_])) return static_cast<unsigned char>(buffer_[at_]);
  }
  return end;
}

std::string_view JsonStream::ahead(std::size_t count) {
  while (buffer_.size() - at_ < count && read_more()) {
  }
  return std::string_view(buffer_).substr(at_, count);
}

std::string_view JsonStream::value() {
  peek();
  std::size_t length = 0;
  std::size_t depth = 0;
  bool in_string = false;
  const auto cut = [this](std::size_t size) {
    if (size == 0) throw BadJson("expected a JSON value");
    at_ += size;
    return std::string_view(buffer_).substr(at_ - size, size);
  };
  do {
    const std::string_view text = std::string_view(buffer_).substr(at_);
    for (; length < text.size(); ++length) {
      const char c = text[length];
      if (in_string) {
        if (c == '\\') ++length;
        in_string = c != '"';
        if (!in_string && depth == 0) return cut(length + 1);
      } else if (c == '"') {
        in_string = true;
      } else if (c == '{' || c == '[') {
        ++depth;
      } else if (depth == 0) {
        if (c == ',' || c == '}' || c == ']' || is_json_space(c)) return cut(length);
      } else if ((c == '}' || c == ']') && --depth == 0) {
        return cut(length + 1);
      }
    }
  } while (read_more());
  throw JsonCutOff();
}

bool JsonStream::take(char wanted) {
  const int next = peek();
  if (next == end) throw JsonCutOff();
  if (next == wanted) ++at_;
  return next == wanted;
}

void JsonStream::expect(char wanted) {
  if (!take(wanted)) throw BadJson(std::string("expected ") + wanted + " in the JSON");
}

std::string JsonStream::key() {
  const std::string_view quoted = value();
  if (quoted.front() != '"') throw BadJson("expected a key in quotes");
  std::string name(quoted.substr(1, quoted.size() - 2));
  expect(':');
  return name;
}

}  // namespace tandem::traces
