#pragma once

#include <sys/types.h>

namespace tandem::process {

/// The CPU time of the living threads that compile just in time, among the descendants of a Child's
/// keeper. It knows those of HotSpot, Graal, OpenJ9 and .NET by their names.
double compiling_seconds(pid_t keeper);

}  // namespace tandem::process
