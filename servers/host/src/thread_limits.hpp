#pragma once

#include <string>

namespace tandem::host {

/// The limits in force that can refuse this process a thread, each with its value.
std::string describe_thread_limits();

}  // namespace tandem::host
