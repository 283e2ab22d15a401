#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// A scenario as a tree that can be edited and that remembers where each value came from.
namespace tandem::spec::document {

inline constexpr std::size_t max_file_size = std::size_t{256} << 10;
inline constexpr std::size_t max_depth = 32;
inline constexpr std::size_t max_dots = 10'000;

/// A line of the file, or else an option of the command line, or else the file as a whole.
struct Place {
  unsigned line = 0;
  std::string option;
};

/// Becomes a UsageError once the file's name is added and the secrets are taken out.
class Mistake : public std::runtime_error {
 public:
  Mistake(Place place, const std::string& cause)
      : std::runtime_error(cause), place_(std::move(place)) {}
  const Place& place() const { return place_; }

 private:
  Place place_;
};

struct Value {
  enum class Kind { table, list, string, literal };  ///< A literal is a number or a boolean.

  Kind kind = Kind::table;
  std::string key;           ///< In its table. An item of a list has the list's.
  std::string text;          ///< Of a string or a literal.
  std::vector<Value> items;  ///< Of a table or a list, in the order written.
  Place place;

  bool is_scalar() const { return kind == Kind::string || kind == Kind::literal; }
  const Value* find(std::string_view name) const;
  Value* find(std::string_view name);
  /// Adds `entry` to a table, in place of any other of its key.
  Value& put(Value entry);
  void erase(std::string_view name);

  /// The entries of a table. Anything else is a mistake.
  const std::vector<Value>& entries() const;
  /// The items of a list. A lone value counts as a list of one.
  std::span<const Value> elements() const;
  /// The entry of that key. Its absence is a mistake.
  const Value& require(std::string_view name) const;

  [[noreturn]] void refuse(const std::string& cause) const;
};

/// A value as typed on a command line.
Value scalar(std::string key, std::string text, Place place);

/// The content of a file, or of as much of it as shows that it is too large.
std::string read_file(const std::filesystem::path& file);
Value parse(std::string_view toml);

/// Gives the text to write for a scalar.
using Spelling = std::function<std::string(const Value&)>;
std::string write(const Value& root, const Spelling& spell);

}  // namespace tandem::spec::document
