#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "tandem/process/child.hpp"

namespace tandem::runner {

/// A temporary folder that only this user can read, removed with the object, or by a
/// janitor a moment after this process is killed. What is made in it throws std::exception on
/// failure.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  /// Repeats `pattern` up to `size` bytes. Returns the file's path.
  std::filesystem::path write(const std::string& name, std::string_view pattern,
                              std::uint64_t size) const;

 private:
  std::filesystem::path path_;
  std::optional<process::Child> janitor_;
};

}  // namespace tandem::runner
