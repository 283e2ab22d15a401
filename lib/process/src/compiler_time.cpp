#include "tandem/process/compiler_time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "procfs.hpp"

namespace tandem::process {

double compiling_seconds(pid_t keeper) {
  constexpr std::array<std::string_view, 5> names = {"C1 Compiler", "C2 Compiler", "JVMCI",
                                                     "JIT Compil", ".NET Tiered"};
  double nanoseconds = 0;
  for (const pid_t pid : procfs::Tree(keeper).descendants()) {
    for (const pid_t thread : procfs::numbered_entries(fmt::format("/proc/{}/task", pid))) {
      const std::string name = procfs::read(pid, fmt::format("task/{}/comm", thread));
      if (std::ranges::none_of(names, [&](auto start) { return name.starts_with(start); }))
        continue;
      nanoseconds +=
          std::strtod(procfs::read(pid, fmt::format("task/{}/schedstat", thread)).c_str(), nullptr);
    }
  }
  return nanoseconds / 1e9;
}

}  // namespace tandem::process
