#pragma once

#include <string>

#include "har_entries.hpp"

namespace tandem::replay {

/// The bytes that were sent, put together again where only a form's fields were saved.
std::string body_bytes(const HarBody& body);

}  // namespace tandem::replay
