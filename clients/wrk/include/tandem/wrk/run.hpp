#pragma once

#include "tandem/load/run.hpp"

namespace tandem::wrk {

/// Has the real wrk make the load. It is called as `load::run` is. A warm-up is a run of wrk of
/// its own, so the window starts on new connections. Throws UsageError if wrk cannot start, and
/// for a server whose figures it gets wrong, which may show only after the window.
load::Result run(const spec::LoadSpec& spec, const load::Control& control = {});

/// As `load::threads_of`, but a number that divides the connections.
std::size_t threads_of(const spec::LoadSpec& spec, std::size_t own_cpus = 0);

/// Runs `spec` on the engine that it names.
inline load::Result run_on_either_engine(const spec::LoadSpec& spec, const load::Control& control) {
  return spec.engine == spec::Engine::wrk ? wrk::run(spec, control) : load::run(spec, control);
}

}  // namespace tandem::wrk
