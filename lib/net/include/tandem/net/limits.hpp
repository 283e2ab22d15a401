#pragma once

#include <cstdint>
#include <span>
#include <vector>

// What the kernel lets this process use. Failures throw std::system_error.
namespace tandem::net {

/// Raises the soft limit on open files to the hard one, and returns it. Also makes room for that
/// many, so that opening them later does not stall.
std::uint64_t raise_open_file_limit();

/// Lets the allocator keep up to 16 MiB that has been freed. Otherwise it hands each burst of large
/// bodies back to the kernel, and the next burst pays a page fault for every 4 KiB.
void keep_freed_memory();

/// The CPUs that the calling thread may run on, in order.
std::vector<int> allowed_cpus();

/// Confines the calling thread, and the threads and children that it starts later, to `cpus`.
void pin_this_thread(std::span<const int> cpus);

}  // namespace tandem::net
