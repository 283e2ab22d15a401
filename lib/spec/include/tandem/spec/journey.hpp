#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/load_request.hpp"

namespace tandem::spec {

/// A time drawn evenly from `mean - spread` to `mean + spread`.
struct Pause {
  Duration mean{};
  Duration spread{};
};

/// `2s` or `1s..3s`.
Pause parse_pause(std::string_view text, Source source);

/// A value that is taken from a reply, for the requests that follow.
struct Capture {
  enum class From : std::uint8_t { json, header, regex };

  std::string name;
  From from = From::json;
  std::string what;  ///< A JSON pointer, a header's name or an RE2 pattern.
};

/// `text` is `json:POINTER`, `header:NAME` or `regex:PATTERN`.
Capture parse_capture(std::string_view name, std::string_view text);

struct JourneyStep {
  std::optional<Pause> think;  ///< In place of a request.
  RequestSpec request;
  std::vector<Capture> captures;
  bool once = false;
  bool follow_redirects = true;
};

struct Journey {
  std::string name;  ///< Empty for a route that stands in as a journey of one request.
  double weight = 1;
  bool cookies = true;
  std::vector<JourneyStep> steps;
};

/// The rows of a CSV file.
struct DataFile {
  enum class Order : std::uint8_t { sequence, random, unique };

  std::string name;
  Order order = Order::sequence;
  std::vector<std::string> columns;
  std::size_t rows = 0;
  Body text = Body();  ///< Row by row, with a NUL behind each cell.

  /// Row by row. They point into `text`.
  std::vector<std::string_view> cells() const;
};

/// Leaves the name and the order to the caller. Throws UsageError, which quotes no cell.
DataFile read_data_file(const std::filesystem::path& file);

struct Column {
  std::size_t file = 0;
  std::size_t index = 0;
};

/// The column that `users.name` stands for.
std::optional<Column> find_column(const std::vector<DataFile>& data, std::string_view name);

}  // namespace tandem::spec
