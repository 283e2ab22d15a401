#pragma once

#include <boost/json/fwd.hpp>
#include <string>

namespace tandem::results {

/// JSON text with numbers as people write them, where Boost.JSON would put `1E1`. The outermost
/// `spread` levels get a line for each member; 0 gives a single line. No line end follows.
std::string format_json(const boost::json::value& value, int spread);

}  // namespace tandem::results
