#pragma once

#include <string>

#include "tandem/replay/recording.hpp"

namespace tandem::replay {

/// A browser records every host that a page talks to, and all of it would go to one server. So
/// what a page fetched from other sites is left out, and only the requests for the pages' own
/// host keep their credentials.
Recording read_har(std::string json, Writes writes);

}  // namespace tandem::replay
