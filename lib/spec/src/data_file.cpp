#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <span>

#include "tandem/spec/error.hpp"
#include "tandem/spec/journey.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec {
namespace {

void require_utf8_text(std::string_view text) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  for (const char* at = text.begin(); at != text.end();) {
    const char* const start = at;
    const auto code = Utf8::decode(at, text.end());
    if (code != 0 && boost::locale::utf::is_valid_codepoint(code)) continue;
    throw UsageError(fmt::format("line {} is not UTF-8 text: save the file as CSV UTF-8",
                                 std::count(text.begin(), start, '\n') + 1));
  }
}

/// The one that Excel's `sep=;` line names, which is then removed, or else the commonest among the
/// names of the columns.
char take_separator(std::string_view& text) {
  if (text.starts_with("sep=") && text.find_first_of("\r\n") == 5) {
    const char named = text[4];
    text.remove_prefix(5);
    return named;
  }
  std::string unquoted;
  bool is_quoted = false;
  for (const char c : text.substr(std::min(text.find_first_not_of(" \r\n"), text.size()))) {
    if (c == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (c == '\r' || c == '\n') break;
    unquoted += c;
  }
  return std::ranges::max(std::string_view(",;\t|"), {},
                          [&unquoted](char c) { return std::ranges::count(unquoted, c); });
}

/// Takes libcsv's cells. It keeps its first complaint, since nothing may be thrown through C.
struct CsvRows {
  void end_row() {
    ++number;
    if (error.empty() && !std::ranges::all_of(row, &std::string::empty)) {
      columns.empty() ? take_names() : take_cells();
    }
    row.clear();
  }

  void take_names() {
    for (std::string& name : row) {
      name = std::string(text::trim(name));
      std::ranges::replace_if(
          name, [](char c) { return !is_variable_name(std::string{'a', c}); }, '_');
      if (!name.empty() && std::ranges::count(columns, name) != 0)
        error = fmt::format("column {} has the name of an earlier one", columns.size() + 1);
      columns.push_back(name);
    }
    while (!columns.empty() && columns.back().empty()) columns.pop_back();
  }

  void take_cells() {
    while (row.size() > columns.size() && row.back().empty()) row.pop_back();
    if (row.size() != columns.size()) {
      error = fmt::format("row {} has {} cells, but the first row names {} columns", number,
                          row.size(), columns.size());
    }
    for (const std::string& cell : row) (cells += cell) += '\0';
    ++rows;
  }

  std::vector<std::string> row;
  std::size_t number = 0;  ///< Of the row, leaving out empty lines.
  std::vector<std::string> columns;
  std::size_t rows = 0;
  std::string cells;
  std::string error;
};

CsvRows parse_csv(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  require_utf8_text(text);
  const auto on_cell = [](void* bytes, std::size_t size, void* rows) {
    static_cast<CsvRows*>(rows)->row.emplace_back(
        std::string_view(static_cast<char*>(bytes), size));
  };
  const auto on_row = [](int, void* rows) { static_cast<CsvRows*>(rows)->end_row(); };
  CsvRows rows;
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, static_cast<unsigned char>(take_separator(text)));
  const bool is_whole =
      csv_parse(&parser, text.data(), text.size(), on_cell, on_row, &rows) == text.size() &&
      csv_fini(&parser, on_cell, on_row, &rows) == 0;
  csv_free(&parser);
  if (!rows.error.empty()) throw UsageError(rows.error);
  if (!is_whole) {
    throw UsageError(fmt::format(
        "row {} has a stray quote: put the whole cell in quotes, and double those inside it",
        rows.number + 1));
  }
  if (rows.rows == 0) throw UsageError("expected a row of names, and at least one more row");
  return rows;
}

}  // namespace

std::vector<std::string_view> DataFile::cells() const {
  std::vector<std::string_view> all;
  all.reserve(rows * columns.size());
  for (std::string_view rest = text.bytes(); !rest.empty();) {
    rest.remove_prefix(all.emplace_back(rest.substr(0, rest.find('\0'))).size() + 1);
  }
  return all;
}

DataFile read_data_file(const std::filesystem::path& file) {
  const Body content = read_whole_file(file.string(), "a data file");
  try {
    CsvRows csv = parse_csv(content.bytes());
    return {.columns = std::move(csv.columns),
            .rows = csv.rows,
            .text = Body(std::move(csv.cells), true)};
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", file.filename().string(), error.what()));
  }
}

}  // namespace tandem::spec
