#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/option.hpp"
#include "tandem/spec/scenario.hpp"
#include "tandem/spec/server.hpp"

// Every function here throws UsageError, as `FILE:LINE: cause`, with no secret in it.
namespace tandem::spec {

/// What the command line changes in a scenario.
struct Overrides {
  struct Setting {
    std::string key;     ///< `load.rate`
    std::string value;   ///< As typed.
    std::string origin;  ///< For messages: `--set load.rate`.
  };
  std::vector<Setting> settings;
  std::vector<std::string> arms;  ///< Empty: those of the file.
};

/// `--set`, `--arms`, `--rounds` and `--margin`, bound to `overrides`.
Options override_options(Overrides& overrides);

Scenario read_scenario(const std::filesystem::path& file, const BackendRegistry& backends,
                       const Overrides& overrides = {});

/// As `read_scenario`, given the content of `file`.
Scenario parse_scenario(std::string_view text, const std::filesystem::path& file,
                        const BackendRegistry& backends, const Overrides& overrides = {});

/// Sets what `tandem-server` takes from a file: `[server]`, the routes that have steps, the
/// resources and `[auth]`. The other tables are for the runner, and are not looked into.
void read_server_scenario(const std::filesystem::path& file, const BackendRegistry& backends,
                          ServerSpec& server);

/// Sets what `tandem load` takes from a file: the routes, journeys, data and `[load]`, but for the
/// keys that give way to the options named in `typed`. Returns the file's secrets.
Redactor read_load_scenario(const std::filesystem::path& file, const BackendRegistry& backends,
                            const std::vector<std::string>& typed, LoadSpec& load);

/// The flags of `tandem compare`, as typed.
struct Comparison {
  std::vector<std::string> arms;  ///< `NAME=COMMAND`, `NAME=URL`, or a model's name.
  std::vector<std::string> paths;
  std::string scenario;                          ///< A file that says what to send.
  std::vector<Overrides::Setting> arm_settings;  ///< For every arm.
  std::vector<Overrides::Setting> settings;
};

/// `--arm`, `--path`, `--metric`, `--rounds`, `--margin`, `--title`, `--ready`, `--ready-timeout`,
/// `--keep-running`, `--first-warmup`, and the options of the load but `--seed`.
Options comparison_options(Comparison& comparison);

/// The scenario `compare`, in the current folder.
Scenario make_scenario(const Comparison& comparison, const BackendRegistry& backends);

}  // namespace tandem::spec
