#pragma once

#include "companion.hpp"

namespace tandem::runner {

bool needs_rabbitmq(const Occasion& occasion);
/// The broker that the user has named, or else a private one.
std::unique_ptr<Companion> start_rabbitmq(const Occasion& occasion);

}  // namespace tandem::runner
