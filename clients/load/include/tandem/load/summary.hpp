#pragma once

#include <string>

#include "tandem/load/result.hpp"

namespace tandem::load {

/// The result for people, laid out as wrk lays out its own. `detailed` adds more percentiles.
/// The problems are left to the caller.
std::string format_summary(const Result& result, bool detailed);

std::string format_step(const Capacity::Step& step);

}  // namespace tandem::load
