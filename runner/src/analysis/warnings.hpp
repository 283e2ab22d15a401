#pragma once

#include <span>

#include "rounds.hpp"

namespace tandem::runner {

/// What makes the figures of one point less trustworthy than they look.
std::vector<std::string> point_warnings(const Setting& setting, std::span<const Rounds> arms);

/// Where an arm answers a request otherwise than the first arm does.
std::vector<std::string> reply_differences(std::span<const Rounds> arms);

}  // namespace tandem::runner
