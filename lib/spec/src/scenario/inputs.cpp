#include "inputs.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>

#include "tandem/spec/backend.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::document {
namespace {

/// Stands for content that may be hundreds of megabytes.
std::string digest_of(std::string_view bytes) {
  return fmt::format("{} {:x}\n", bytes.size(), std::hash<std::string_view>()(bytes));
}

}  // namespace

std::string inputs_of(const Reader& reader, const Value& root, const Scenario& scenario) {
  std::string inputs = reader.write_whole(root);
  std::set<std::string> variables = reader.variables();
  std::set<std::filesystem::path> setups;
  for (const Point& point : scenario.points) {
    if (point.load.request.body) inputs += digest_of(point.load.request.body->bytes());
    for (const RequestSpec& request : point.load.mix) {
      if (request.body) inputs += digest_of(request.body->bytes());
    }
    for (const Journey& journey : point.load.journeys) {
      for (const JourneyStep& step : journey.steps) {
        if (step.request.body) inputs += digest_of(step.request.body->bytes());
      }
    }
    for (const DataFile& file : point.load.data) inputs += digest_of(file.text.bytes());
    if (!point.load.replay.empty()) {
      std::error_code unknown;
      const auto written = std::filesystem::last_write_time(point.load.replay, unknown);
      inputs += fmt::format("{}\n", written.time_since_epoch().count());
    }
    if (point.database) {
      variables.emplace(database_variable);
      if (!point.database->setup.empty()) setups.insert(point.database->setup);
    }
    for (const Arm& arm : point.arms) {
      for (const BinderKind& binder : reader.backends().binders) {
        if (binder.url_variable && uses_messaging(arm.server.service))
          variables.emplace(binder.url_variable);
      }
      if (arm.kind != Arm::Kind::command) continue;
      inputs += scenario.folder.lexically_normal().string() + '\0';
      for (const std::string& name : text::shell_variables(arm.command)) variables.insert(name);
    }
  }
  for (const std::filesystem::path& setup : setups) {
    std::ostringstream content;
    content << std::ifstream(setup).rdbuf();
    inputs += digest_of(content.view());
  }
  for (const std::string& name : variables) {
    if (const char* value = std::getenv(name.c_str())) inputs += name + '=' + value + '\0';
  }
  return inputs;
}

}  // namespace tandem::spec::document
