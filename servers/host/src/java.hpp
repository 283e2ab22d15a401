#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tandem::host {

inline constexpr const char* java_variable = "TANDEM_JAVA_HOME";
inline constexpr int java_for_spring = 17;
inline constexpr int java_for_virtual_threads = 21;

struct Java {
  std::filesystem::path program;
  int version = 0;
};

/// The one that TANDEM_JAVA_HOME names. Without that, the first of JAVA_HOME, PATH and /usr/lib/jvm
/// that has virtual threads, or else the newest. No model has a say, so that all get the same.
std::optional<Java> find_java();

/// These options as a file for `java @FILE`, each as one word.
std::string argument_file(const std::vector<std::string>& options);

}  // namespace tandem::host
