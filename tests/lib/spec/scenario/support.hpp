#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "tandem/backends/registry.hpp"
#include "tandem/spec/backend.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/scenario_file.hpp"

namespace tandem::spec::scenario_test {

inline const BackendRegistry& registry = backends::registered<BackendRegistry>();

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

inline const std::filesystem::path checkout = TANDEM_CHECKOUT;
inline const std::string any_route = "\n[[route]]\npath = '/plaintext'\n";

/// `text` as `/mine/a.toml`, with the options of `tandem run` in `arguments`.
inline Scenario parsed(const std::string& text, const Words& arguments = {}) {
  Overrides overrides;
  parse_command_line({.name = "run", .options = override_options(overrides)}, arguments);
  return parse_scenario(text, "/mine/a.toml", registry, overrides);
}

inline std::string refusal_of(auto work) {
  try {
    work();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string refusal(const std::string& text, const Words& arguments = {}) {
  return refusal_of([&] { parsed(text, arguments); });
}

inline std::string content_of(const std::filesystem::path& file) {
  std::ostringstream content;
  content << std::ifstream(file).rdbuf();
  return content.str();
}

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& content) { std::ofstream(path) << content; }
  ~TemporaryFile() { ::unlink(path.c_str()); }

  const std::filesystem::path path =
      testing::TempDir() + "tandem-scenario-" + std::to_string(::getpid()) + ".toml";
};

/// What `tandem-server --scenario` makes of `text`.
inline ServerSpec served(const std::string& text) {
  ServerSpec server;
  read_server_scenario(TemporaryFile(text).path, registry, server);
  return server;
}

template <class Kind>
const Kind& step_at(const ServerSpec& server, std::size_t index) {
  return std::get<Kind>(server.service.routes.at(0).steps.at(index).action);
}

}  // namespace tandem::spec::scenario_test
