#pragma once

namespace tandem::runner {

/// Starts a private RabbitMQ, prints the line that names it to a shell, and removes it at Ctrl-C.
/// Throws std::runtime_error if it cannot.
void keep_broker();

}  // namespace tandem::runner
