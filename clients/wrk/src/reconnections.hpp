#pragma once

#include <fmt/format.h>
#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>

namespace tandem::wrk {

/// Tells from outside that wrk has connected again, of which it says nothing: a descriptor then
/// names another socket. Its first hundred or so connections stand for all.
class Reconnections {
 public:
  explicit Reconnections(pid_t wrk) : wrk_(wrk) {}

  /// Since the first call.
  bool seen() {
    for (int descriptor = 3; descriptor < 128; ++descriptor) {
      std::error_code closed;
      const std::string name =
          std::filesystem::read_symlink(fmt::format("/proc/{}/fd/{}", wrk_, descriptor), closed);
      if (!name.starts_with("socket:")) continue;
      if (sockets_.try_emplace(descriptor, name).first->second != name) return true;
    }
    return false;
  }

 private:
  pid_t wrk_;
  std::map<int, std::string> sockets_;
};

}  // namespace tandem::wrk
