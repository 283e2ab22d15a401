#include "tandem/replay/recording.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <system_error>
#include <utility>

#include "builder.hpp"
#include "har.hpp"
#include "lines.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::replay {
namespace {

struct Sign {
  std::string_view text;
  std::string_view kind;
};

constexpr std::array openings = std::to_array<Sign>({
    {"\x1f\x8b", "compressed with gzip (unpack it with gunzip)"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd (unpack it with unzstd)"},
    {"\xfd\x37zXZ", "compressed with xz (unpack it with unxz)"},
    {"BZh", "compressed with bzip2 (unpack it with bunzip2)"},
    {"PK\x03\x04", "a zip archive or a workbook"},
    {"\xff\xfe", "text in UTF-16 (save it as UTF-8)"},
    {"\xfe\xff", "text in UTF-16 (save it as UTF-8)"},
    {"\xd4\xc3\xb2\xa1", "a packet capture"},
    {"#Software:", "a W3C extended log, as IIS writes"},
    {"#Version:", "a W3C extended log, as CloudFront writes"},
    {"<", "HTML or XML"},
    {"curl ", "a curl command"},
});

constexpr std::array contents = std::to_array<Sign>({
    {std::string_view("\0", 1), "binary"},
    {"\r", "text whose lines end in a carriage return alone"},
    {" [error] ", "an error log"},
    {" [warn] ", "an error log"},
    {" [notice] ", "an error log"},
    {"] [pid ", "an error log"},
    {" HTTP/", "an access log in a format other than common or combined"},
    {"\t", "a table"},
    {",", "a table or a log of another kind"},
    {";", "a table or a log of another kind"},
});

std::string_view seeming_kind(std::string_view first_line) {
  for (const Sign& sign : openings) {
    if (first_line.starts_with(sign.text)) return sign.kind;
  }
  if (first_line == "[" || first_line.starts_with("[{") || first_line.starts_with("[\"")) {
    return "a JSON array";
  }
  for (const Sign& sign : contents) {
    if (first_line.find(sign.text) != first_line.npos) return sign.kind;
  }
  return "text in which most lines are no path that starts with /";
}

Recording read_any(std::istream& in, Writes writes) {
  std::string line;
  std::uint64_t number = 0;
  while (spec::text::trim(line).empty()) {
    if (!std::getline(in, line)) throw Refusal("is empty");
    if (++number == 1 && line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
  }
  if (spec::text::trim(line).starts_with('{')) {
    line += '\n';
    line.append(std::istreambuf_iterator<char>(in), {});
    return read_har(std::move(line), writes);
  }
  const std::string_view kind = seeming_kind(spec::text::trim(line));
  if (auto recording = read_lines(std::move(line), number, in, writes)) {
    return std::move(*recording);
  }
  throw Refusal(fmt::format(
      "seems to be {}. Replay takes an access log in the common or combined format, a HAR file, "
      "or a list with one path on each line",
      kind));
}

}  // namespace

Recording read(std::istream& in, std::string_view name, Writes writes) {
  try {
    in.exceptions(std::ios::badbit);
    return read_any(in, writes);
  } catch (const Refusal& refusal) {
    throw spec::UsageError(fmt::format("{} {}", name, refusal.what()));
  } catch (const std::ios::failure& failure) {
    throw spec::UsageError(fmt::format("{} cannot be read: {}", name, failure.code().message()));
  }
}

Recording read(const std::filesystem::path& file, Writes writes) {
  std::ifstream in(file, std::ios::binary);
  if (!in) {
    throw spec::UsageError(fmt::format("{} cannot be read: {}", file.string(),
                                       std::generic_category().message(errno)));
  }
  return read(in, file.string(), writes);
}

}  // namespace tandem::replay
