#include <sstream>

#include "tandem/backends/registry.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/scenario_file.hpp"
#include "tandem/traces/import.hpp"
#include "targets.hpp"

namespace tandem::fuzz {

void trace_export(std::string_view input) {
  std::string scenario;
  try {
    std::istringstream stream{std::string(input)};
    traces::Export spans;
    if (!traces::read_spans(stream, "fuzz.json", spans).empty()) return;
    scenario = traces::import_scenario(std::move(spans), {}).scenario;
  } catch (const spec::UsageError&) {
    return;
  }
  // Throws unless what was written can be read.
  spec::parse_scenario(scenario, "fuzz.toml", backends::registered<spec::BackendRegistry>());
}

}  // namespace tandem::fuzz
