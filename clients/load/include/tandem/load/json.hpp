#pragma once

#include <boost/json/fwd.hpp>

#include "tandem/load/result.hpp"

namespace tandem::load {

/// The result as docs/load.md describes it. What the engine cannot know is null.
boost::json::object to_json(const Result& result);

}  // namespace tandem::load
