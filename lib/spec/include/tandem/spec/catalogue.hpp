#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

// The bundled scenarios: a folder of NAME.toml, with the suites in suites/NAME.txt.
namespace tandem::spec {

struct Suite {
  std::string name;
  std::vector<std::string> scenarios;
};

/// The folder of the bundled scenarios, found from the running program. Throws if it is absent.
std::filesystem::path bundled_folder();

/// The suites, shortest first. The last is `all`.
std::vector<Suite> list_suites(const std::filesystem::path& folder);

/// The files that `names` stand for, in order and each once. A name is a file, a bundled scenario
/// or a suite. Throws UsageError with the nearest name, and for two files of one stem.
std::vector<std::filesystem::path> find_scenarios(std::span<const std::string> names);

}  // namespace tandem::spec
