#include "tandem/spec/load_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "tandem/http/head.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/reading/load_text.hpp"
#include "tandem/spec/redactor.hpp"

namespace tandem::spec {
namespace {

constexpr std::uint64_t largest_request_body = std::uint64_t{256} << 20;

void check_body_size(std::uint64_t size, std::string_view what) {
  if (size > largest_request_body) throw UsageError(fmt::format("{} may be at most 256 MiB", what));
}

Body read_body_file(std::string_view path) { return read_whole_file(path, "a request's body"); }

Body filler_body(std::uint64_t size) {
  check_body_size(size, "a request's body");
  return Body(std::string(size, 'x'), true);
}

/// Letters are raised: servers would turn `post` down, and nobody means that.
std::string parse_method(std::string_view text) {
  if (!http::is_token(text))
    throw UsageError(fmt::format("{} is not an HTTP method", quoted_if_plain(text)));
  return boost::to_upper_copy(std::string(text));
}

StatusRange parse_status_range(std::string_view text) {
  const auto status = [](std::string_view digits) {
    return static_cast<unsigned>(parse_count_between(digits, 100, 999));
  };
  if (text.size() == 3 && http::equals_ignoring_case(text.substr(1), "xx")) {
    const unsigned first = status(std::string{text[0], '0', '0'});
    return {first, first + 99};
  }
  const auto [least, most] = load_text::cut(text, "-").value_or(std::pair(text, text));
  if (status(least) > status(most)) throw UsageError(fmt::format("'{}' holds no status", text));
  return {status(least), status(most)};
}

}  // namespace

Body read_whole_file(std::string_view path, std::string_view what) {
  std::ifstream file(std::string(path), std::ios::binary);
  std::string bytes;
  std::error_code unknown;  // As for a pipe.
  if (const std::uint64_t size = std::filesystem::file_size(path, unknown); !unknown) {
    check_body_size(size, what);
    bytes.reserve(size);
  }
  std::array<char, 1 << 16> block{};
  while (file.read(block.data(), block.size()).gcount() > 0) {
    bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
    check_body_size(bytes.size(), what);
  }
  if (!file.eof()) {
    throw UsageError(
        fmt::format("cannot read '{}': {}", path, std::generic_category().message(errno)));
  }
  return Body(std::move(bytes), true);
}

Header parse_header(std::string_view text) {
  // The messages leave the value out: it may be a secret.
  const auto halves = load_text::cut(text, ":");
  if (!halves || !http::is_token(halves->first)) {
    throw UsageError("expected a header in the form 'Name: value'");
  }
  if (!http::is_field_value(halves->second)) {
    throw UsageError(fmt::format(
        "the value of the header {} holds a line break or a control character", halves->first));
  }
  return {std::string(halves->first), std::string(halves->second)};
}

std::vector<StatusRange> parse_statuses(std::string_view text) {
  std::vector<StatusRange> ranges;
  for (const auto item : load_text::split_list(text)) ranges.push_back(parse_status_range(item));
  return ranges;
}

RequestSpec parse_route(std::string_view text) {
  std::string_view rest = load_text::trim(text);
  const auto next_word = [&rest] {
    const auto halves = load_text::cut(rest, " ").value_or(std::pair(rest, ""));
    rest = halves.second;
    return halves.first;
  };
  RequestSpec route;
  if (rest.find_first_of("0123456789.") == 0) route.weight = parse_rate(next_word());
  if (rest.find(" /") != std::string_view::npos && !rest.starts_with('/')) {
    route.method = parse_method(next_word());
  }
  if (!rest.starts_with('/')) {
    throw UsageError(fmt::format("{} is not a route: expected [WEIGHT] [METHOD] /PATH [BODY|@FILE]",
                                 quoted_if_plain(text)));
  }
  route.path = next_word();
  if (rest.starts_with('@')) {
    route.body = read_body_file(rest.substr(1));
  } else if (!rest.empty()) {
    route.body = Body{std::string(rest)};
  }
  return route;
}

Options request_options(RequestSpec& request) {
  using Text = std::string_view;
  return {
      {"method", "METHOD", "The request's method (GET, or POST with a body)",
       [&request](Text text, Source) { request.method = parse_method(text); }, 'm'},
      {"header", "HEADER", "Add a header, as 'Name: value'",
       [&request](Text text, Source) { request.headers.push_back(parse_header(text)); }, 'H', true},
      {"body", "TEXT", "The request's body",
       [&request](Text text, Source) { request.body = Body{std::string(text)}; }},
      {"body-file", "FILE", "Send this file as the body, byte for byte",
       [&request](Text text, Source) { request.body = read_body_file(text); }},
      {"body-size", "SIZE", "Send a body of this many filler bytes",
       [&request](Text text, Source) { request.body = filler_body(parse_size(text)); }},
      {"expect-status", "LIST", "The statuses that count as ok (2xx,304)",
       [&request](Text text, Source) { request.expect_status = parse_statuses(text); }},
      {"expect-body", "TEXT", "A reply is ok only if its body contains this",
       set_text(request.expect_body)},
  };
}

}  // namespace tandem::spec
