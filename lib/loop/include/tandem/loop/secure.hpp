#pragma once

#include <memory>

#include "tandem/loop/loop.hpp"
#include "tandem/tls/engine.hpp"

namespace tandem::loop {

/// TLS over a stream that has nothing pending. The first read or write stays pending through the
/// handshake, and reports its failure. With no engine, it is `transport` itself.
StreamPtr secure(Loop& loop, StreamPtr transport, std::unique_ptr<tls::Engine> engine);

}  // namespace tandem::loop
