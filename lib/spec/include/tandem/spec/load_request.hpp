#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/option.hpp"

namespace tandem::spec {

struct Header {
  std::string name;
  std::string value;
};

struct StatusRange {
  unsigned least = 0;
  unsigned most = 0;
};

/// Copies share the bytes.
class Body {
 public:
  explicit Body(std::string bytes = {}, bool verbatim = false)
      : bytes_(std::make_shared<const std::string>(std::move(bytes))), verbatim_(verbatim) {}

  std::string_view bytes() const { return *bytes_; }
  /// Holds no variables, whatever it looks like: a file is sent as it is.
  bool verbatim() const { return verbatim_; }

 private:
  std::shared_ptr<const std::string> bytes_;
  bool verbatim_;
};

/// One kind of request. The path, the headers' values and the body may hold variables.
struct RequestSpec {
  std::string name;    ///< In results. Empty: the method and the path.
  std::string method;  ///< Empty: inherited, or else POST with a body and GET without.
  std::string path;    ///< With its query. Empty: the URL's.
  std::vector<Header> headers;
  std::optional<Body> body;
  std::vector<StatusRange> expect_status;  ///< Empty: inherited, or else 2xx and 304.
  std::string expect_body;
  double weight = 1;
  bool slow = false;        ///< Sent by the slow clients alone.
  bool background = false;  ///< Has its own figures, and stays out of the totals.
};

/// `method`, `header`, `body`, `body-file`, `body-size`, `expect-status` and `expect-body`, bound
/// to `request`. They are part of `load_options`, and also serve a scenario's routes.
Options request_options(RequestSpec& request);

/// At most 256 MiB, as `what` is told if it is larger.
Body read_whole_file(std::string_view path, std::string_view what);

/// `Name: value`.
Header parse_header(std::string_view text);
/// `200`, `2xx,304`, `200-204`.
std::vector<StatusRange> parse_statuses(std::string_view text);
/// `[WEIGHT] [METHOD] PATH [BODY | @FILE]`.
RequestSpec parse_route(std::string_view text);

/// A number that differs from one request to the next: `{seq}`, `{seq:1..9}`, `{random:1..9}`.
struct Variable {
  bool random = false;
  std::uint64_t least = 1;
  std::uint64_t most = UINT64_MAX;
};

struct TextPart {
  std::string literal;
  std::optional<Variable> variable;  ///< Follows the literal.
};

/// Literal text, and what stands in braces behind it.
struct TemplatePart {
  std::string literal;
  std::optional<Variable> number;
  std::string name;  ///< Or else `uuid`, a capture's, `users.password` or a mistake.
};

inline constexpr std::array<std::string_view, 3> built_in_variables = {"seq", "random", "uuid"};

bool is_variable_name(std::string_view text);

/// Cuts `text` at all that looks like a variable; the last part has none. `{{name}}` is the text
/// `{name}`, and other braces are plain. Throws UsageError for a range that cannot be read.
std::vector<TemplatePart> split_template(std::string_view text);
/// The same, but only at the numbers.
std::vector<TextPart> split_variables(std::string_view text);
/// The texts of `request` that may hold variables.
std::vector<std::string_view> templates_of(const RequestSpec& request);
bool has_variables(const RequestSpec& request);

}  // namespace tandem::spec
