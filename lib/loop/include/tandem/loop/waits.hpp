#pragma once

#include <span>

#include "tandem/flux/mono.hpp"
#include "tandem/loop/loop.hpp"
#include "tandem/net/address.hpp"
#include "tandem/wait/semaphore.hpp"

// Waits that hold no thread. Subscribe and cancel on the loop; the result comes there.
namespace tandem::loop {

flux::Mono<wait::Lease> lease(Loop& loop, wait::Semaphore& semaphore);

/// Tries `addresses`, which must outlive it, in order. Fails with std::system_error.
flux::Mono<StreamPtr> connect(Loop& loop, std::span<const net::Address> addresses,
                              flux::Duration timeout);

}  // namespace tandem::loop
