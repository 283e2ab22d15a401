#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

// What /proc says about processes. Any of them may end at any moment, which is never an error.
namespace tandem::process::procfs {

/// The content of /proc/PID/NAME; empty when the process is gone or hides it.
std::string read(pid_t pid, std::string_view name);

/// The number after `key` in a file of `Key: value` lines, or 0.
std::uint64_t field(std::string_view text, std::string_view key);

/// The entries of a folder whose names are numbers.
std::vector<pid_t> numbered_entries(const std::string& folder);

/// From /proc/PID/stat. Times are in clock ticks.
struct Stat {
  pid_t parent = 0;
  std::uint64_t user = 0;
  std::uint64_t kernel = 0;
  std::uint64_t reaped_user = 0;  ///< Of the children that it has waited for.
  std::uint64_t reaped_kernel = 0;
};

std::optional<Stat> stat_of(pid_t pid);

/// Follows the descendants of a subreaper. A process cannot join or leave such a tree, so each is
/// looked at once, and later calls cost one listing of /proc.
class Tree {
 public:
  explicit Tree(pid_t root) : root_(root) {}
  std::vector<pid_t> descendants();

 private:
  bool belongs(pid_t pid);

  pid_t root_;
  std::unordered_set<pid_t> members_;
  std::unordered_set<pid_t> strangers_;
};

}  // namespace tandem::process::procfs
