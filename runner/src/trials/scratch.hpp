#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "tandem/process/child.hpp"

namespace tandem::runner {

/// A temporary folder that only this user can read, removed with the object. What is made in it
/// throws std::exception on failure.
class Scratch {
 public:
  /// A janitor, which costs a process, removes the folder a moment after this process is killed.
  enum class Janitor : bool { no, yes };

  explicit Scratch(Janitor janitor = Janitor::yes);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  /// Repeats `pattern` up to `size` bytes. Returns the file's path.
  std::filesystem::path write(const std::string& name, std::string_view pattern,
                              std::uint64_t size) const;

 private:
  std::filesystem::path path_;
  std::optional<process::Child> janitor_;
};

}  // namespace tandem::runner
