#pragma once

#include <string>
#include <vector>

namespace tandem::runner {

/// Has the Python package draw a report, and returns the path of its report.html. Throws
/// spec::UsageError with the package's own message.
std::string draw_report(const std::vector<std::string>& arguments);

}  // namespace tandem::runner
