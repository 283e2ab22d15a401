#include <optional>

#include "tandem/backends/registry.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/scenario_file.hpp"
#include "targets.hpp"

namespace tandem::fuzz {
namespace {

/// Such input would have the reader open a file of the fuzzer's choosing.
bool names_a_file(std::string_view input) {
  const auto holds = [&](std::string_view text) { return input.find(text) != input.npos; };
  return holds("body_file") || holds(" @") || holds("\\u") || holds("\\U");
}

std::optional<spec::Scenario> read_or_refuse(std::string_view text) {
  try {
    return spec::parse_scenario(text, "fuzz.toml", backends::registered<spec::BackendRegistry>());
  } catch (const spec::UsageError& error) {
    require(std::string_view(error.what()).starts_with("fuzz.toml:"), "a refusal names the file");
    return std::nullopt;
  }
}

}  // namespace

void scenario(std::string_view input) {
  spec::Redactor redactor;
  for (int form = 0; form <= static_cast<int>(spec::Form::password); ++form) {
    redactor.learn(static_cast<spec::Form>(form), input);
    redactor.shown(static_cast<spec::Form>(form), input);
  }
  redactor(input);
  if (names_a_file(input)) return;
  const auto first = read_or_refuse(input);
  if (!first) return;
  require(!first->points.empty() && !first->points[0].arms.empty(), "there is something to run");
  spec::expected_time(*first);
  if (first->resolved.find(spec::Redactor::mask) != std::string::npos) return;
  const auto second = read_or_refuse(first->resolved);
  require(second.has_value(), "the resolved scenario can be read");
  require(second->points.size() == first->points.size(), "it has the same points");
  require(second->points.back().arms.size() == first->points.back().arms.size(),
          "it has the same arms");
}

}  // namespace tandem::fuzz
