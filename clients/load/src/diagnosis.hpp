#pragma once

#include "tandem/load/result.hpp"
#include "worker.hpp"

namespace tandem::load {

/// Says what the figures cannot be trusted for, and why: fills in `valid`, `generator.limit` and
/// `problems`.
void diagnose(const spec::LoadSpec& spec, const Diagnostics& diagnostics, Result& result);

}  // namespace tandem::load
