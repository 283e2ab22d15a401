#pragma once

#include <string>

#include "tandem/spec/load.hpp"

namespace tandem::runner {

/// `path` added to the path that `url` may have. `/` stands for the URL itself.
std::string path_below(const std::string& url, const std::string& path);

/// `load`, sent to `url`. Its requests keep their names, which all arms have to share.
spec::LoadSpec aimed_at(const std::string& url, spec::LoadSpec load);

}  // namespace tandem::runner
