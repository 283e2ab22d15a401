#pragma once

#include "tandem/spec/reading/reader.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::spec::document {

/// `ssh` and `address`, for an arm.
Options host_options(Host& host);
/// The keys of `[hosts]` that `tandem compare` has as flags.
Options ssh_options(Hosts& hosts);

/// Reads `[hosts]` into a point that is otherwise complete, and gives each arm its place.
void read_hosts(Reader& reader, const Value& root, Point& point);

}  // namespace tandem::spec::document
