#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <istream>
#include <map>
#include <string>
#include <vector>

// The spans of trace exports, with no more of each than a model needs.
namespace tandem::traces {

enum class SpanKind : std::uint8_t { internal, server, call, query, producer, consumer };

/// What a span does. It holds no literal from SQL, a query string or a header.
struct Operation {
  std::string name;             ///< For a server, the method. For the others, text for people.
  std::string path;             ///< Of HTTP. It is fit to be a route's.
  bool templated = false;       ///< The instrumentation gave `path`, so its segments are no values.
  std::string resource;         ///< A query's database.
  std::uint64_t statement = 0;  ///< Tells apart queries of one name.

  auto operator<=>(const Operation&) const = default;
};

struct Span {
  std::uint64_t trace = 0;  ///< The ids are hashes, and 0 is none.
  std::uint64_t id = 0;
  std::uint64_t parent = 0;
  std::int64_t start = 0;  ///< Nanoseconds.
  std::int64_t end = 0;
  std::uint32_t service = 0;
  std::uint32_t operation = 0;
  std::uint32_t reply_size = 0;
  SpanKind kind = SpanKind::internal;
  bool failed = false;
};

/// Numbers distinct values from 0.
template <class Value>
class Numbering {
 public:
  std::uint32_t number_of(const Value& value) {
    const auto [at, is_new] = numbers_.try_emplace(value, size());
    if (is_new) values_.push_back(value);
    return at->second;
  }
  bool contains(const Value& value) const { return numbers_.contains(value); }
  const Value& operator[](std::uint32_t number) const { return values_[number]; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(values_.size()); }

 private:
  std::map<Value, std::uint32_t> numbers_;
  std::vector<Value> values_;
};

struct Export {
  std::deque<Span> spans;
  Numbering<std::string> services;
  Numbering<Operation> operations;
  std::vector<std::string> notes;  ///< What was passed over.
};

/// Adds the spans of OTLP's, Jaeger's or Zipkin's JSON, and holds little of the text at a time.
/// Returns nothing if there were any, and otherwise what the input seems to be. Throws
/// spec::UsageError if an export is damaged before its end.
[[nodiscard]] std::string read_spans(std::istream& input, const std::string& name, Export& into);

}  // namespace tandem::traces
