#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <string_view>

#include "tandem/net/descriptor.hpp"

namespace tandem::net {

/// A file for another program of this user to read. It is on no disk, so it may hold secrets, and
/// it ends with this object or this process. Throws std::system_error.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes)
      : file_(checked(memfd_create("tandem", MFD_CLOEXEC), "memfd_create")) {
    while (!bytes.empty()) {
      bytes.remove_prefix(static_cast<std::size_t>(
          checked(write(file_.get(), bytes.data(), bytes.size()), "write")));
    }
  }

  std::string path() const {
    return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file_.get());
  }

 private:
  Descriptor file_;
};

}  // namespace tandem::net
