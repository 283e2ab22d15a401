#pragma once

#include "tandem/load/run.hpp"

namespace tandem::wrk {

/// wrk shows no reply, so this sends the request up to 20 times, for a quarter of a second, and
/// throws UsageError for a server that wrk would count differently from the native engine.
/// Returns whether a whole reply came.
bool probe(const spec::LoadSpec& spec, const load::Control& control);

}  // namespace tandem::wrk
