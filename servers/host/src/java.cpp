#include "java.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>

#include "tandem/spec/database.hpp"

namespace tandem::host {
namespace {

void add_java(std::vector<Java>& found, const std::filesystem::path& home) {
  constexpr std::string_view key = "JAVA_VERSION=\"";
  Java java{home / "bin/java"};
  if (::access(java.program.c_str(), X_OK) != 0) return;
  std::ifstream release(home / "release");
  for (std::string line; std::getline(release, line);) {
    if (!line.starts_with(key)) continue;
    std::from_chars(line.data() + key.size(), line.data() + line.size(), java.version);
    found.push_back(java);
  }
}

std::vector<Java> installed_javas() {
  std::vector<Java> found;
  if (const auto home = spec::variable_if_set(java_variable)) {
    add_java(found, *home);
    return found;
  }
  if (const auto home = spec::variable_if_set("JAVA_HOME")) add_java(found, *home);
  std::error_code error;
  std::istringstream path(spec::variable_if_set("PATH").value_or(""));
  for (std::string folder; std::getline(path, folder, ':');) {
    const auto program = std::filesystem::canonical(folder + "/java", error);
    if (!error) add_java(found, program.parent_path().parent_path());
  }
  std::vector<std::filesystem::path> homes(
      std::filesystem::directory_iterator("/usr/lib/jvm", error), {});
  std::ranges::sort(homes);
  for (const auto& home : homes) add_java(found, home);
  return found;
}

}  // namespace

std::optional<Java> find_java() {
  const std::vector<Java> found = installed_javas();
  if (found.empty()) return std::nullopt;
  return *std::ranges::max_element(
      found, {}, [](const Java& java) { return std::min(java.version, java_for_virtual_threads); });
}

std::string argument_file(const std::vector<std::string>& options) {
  std::string file;
  for (const std::string& option : options) {
    file += '"';
    for (const char letter : option) {
      if (std::string_view("\"\\\n\r").find(letter) != std::string_view::npos) file += '\\';
      file += letter == '\n' ? 'n' : letter == '\r' ? 'r' : letter;
    }
    file += "\"\n";
  }
  return file;
}

}  // namespace tandem::host
