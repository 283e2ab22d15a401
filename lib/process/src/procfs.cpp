#include "procfs.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <sstream>

namespace tandem::process::procfs {

std::string read(pid_t pid, std::string_view name) {
  const int file = ::open(fmt::format("/proc/{}/{}", pid, name).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::string text;
  std::array<char, 4096> buffer;
  for (ssize_t size = 0; (size = ::read(file, buffer.data(), buffer.size())) > 0;) {
    text.append(buffer.data(), static_cast<std::size_t>(size));
  }
  ::close(file);
  return text;
}

std::uint64_t field(std::string_view text, std::string_view key) {
  const std::size_t start = text.find(fmt::format("\n{}:", key));
  if (start == std::string_view::npos) return 0;
  return std::strtoull(std::string(text.substr(start + key.size() + 2, 32)).c_str(), nullptr, 10);
}

std::vector<pid_t> numbered_entries(const std::string& folder) {
  std::vector<pid_t> numbers;
  DIR* listing = ::opendir(folder.c_str());
  if (listing == nullptr) return numbers;
  while (const dirent* entry = ::readdir(listing)) {
    const long number = std::strtol(entry->d_name, nullptr, 10);
    if (number > 0) numbers.push_back(static_cast<pid_t>(number));
  }
  ::closedir(listing);
  return numbers;
}

std::optional<Stat> stat_of(pid_t pid) {
  const std::string text = read(pid, "stat");
  // The second field is the program's name, which may itself hold spaces and brackets.
  const std::size_t name_end = text.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  std::istringstream fields(text.substr(name_end + 1));
  Stat stat;
  std::string unused;
  fields >> unused >> stat.parent;
  for (int position = 5; position < 14; ++position) fields >> unused;
  fields >> stat.user >> stat.kernel >> stat.reaped_user >> stat.reaped_kernel;
  return fields ? std::optional(stat) : std::nullopt;
}

std::vector<pid_t> Tree::descendants() {
  std::vector<pid_t> alive = numbered_entries("/proc");
  // The number of a process that has ended may be given out again.
  const std::unordered_set<pid_t> listed(alive.begin(), alive.end());
  const auto ended = [&](pid_t pid) { return !listed.contains(pid); };
  std::erase_if(members_, ended);
  std::erase_if(strangers_, ended);
  std::erase_if(alive, [this](pid_t pid) { return pid == root_ || !belongs(pid); });
  return alive;
}

bool Tree::belongs(pid_t pid) {
  if (pid == root_ || members_.contains(pid)) return true;
  if (pid == 0 || strangers_.contains(pid)) return false;
  const std::optional<Stat> stat = stat_of(pid);
  if (!stat) return false;
  if (belongs(stat->parent)) {
    members_.insert(pid);
    return true;
  }
  // A parent that has just ended settles nothing: the next call finds the new one.
  if (stat->parent == 0 || strangers_.contains(stat->parent)) strangers_.insert(pid);
  return false;
}

}  // namespace tandem::process::procfs
