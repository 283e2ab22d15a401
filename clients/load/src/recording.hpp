#pragma once

#include "tandem/load/result.hpp"
#include "tandem/net/address.hpp"

namespace tandem::load {

/// What stands before each recorded path: the URL's own, without a last slash.
std::string path_prefix_of(const net::Url& url);

/// Adds what the file of `--replay` held, and what of it was left out.
void note_recording(const spec::LoadSpec& spec, Result& result);

}  // namespace tandem::load
