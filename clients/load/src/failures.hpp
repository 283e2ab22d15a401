#pragma once

#include "tandem/load/result.hpp"

namespace tandem::load {

/// Takes the load's secrets out of the bodies of failing replies, and only then cuts each to one
/// short line.
void make_failures_fit_to_show(const spec::LoadSpec& spec, Result& result);

}  // namespace tandem::load
