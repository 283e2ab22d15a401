#pragma once

// Asio asks for a ring of 16,384 entries, and has no setting for it. That is 1.6 MiB a loop, which
// counts against the user's limit on locked memory, usually 8 MiB. So this header, included before
// Asio's, stands in for the call that makes the ring. The other flags stay Asio's, which has
// no setting for them either: cooperative task running, forced in for a trial, gained only 3%.

#include <algorithm>
#include <bit>
#include <cstddef>

#ifdef BOOST_ASIO_HAS_IO_URING
#include <liburing.h>
#endif

namespace tandem::loop {

/// How many loops share the memory for rings with the next one that this thread makes.
inline thread_local std::size_t loops_sharing_memory = 1;

#ifdef BOOST_ASIO_HAS_IO_URING

/// Asio submits at every 128 entries, so only the completion queue gains from being long. Past its
/// end, completions wait in the kernel and none is lost.
inline int open_ring(io_uring* ring, unsigned flags) {
  constexpr unsigned submissions = 256;
  constexpr std::size_t completions_in_all = 65'536;  // 1 MiB
  io_uring_params parameters{};
  parameters.flags = flags | IORING_SETUP_CQSIZE;
  parameters.cq_entries = static_cast<unsigned>(std::clamp<std::size_t>(
      std::bit_floor(completions_in_all / loops_sharing_memory), submissions, 32'768));
  return ::io_uring_queue_init_params(submissions, ring, &parameters);
}

#define io_uring_queue_init(entries, ring, flags) tandem::loop::open_ring(ring, flags)

#endif

}  // namespace tandem::loop
