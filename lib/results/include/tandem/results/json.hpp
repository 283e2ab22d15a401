#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tandem/results/results.hpp"

namespace tandem::results {

std::string to_json(const Plan& plan);
/// One line.
std::string to_json(const Trial& trial);
std::string to_json(const Results& results);

// These read every format so far, and throw std::exception for any other text.
Plan plan_from_json(std::string_view text);
Trial trial_from_json(std::string_view text);

/// Those of a results.json of any format. Absent where it is damaged.
std::optional<TrialCounts> trial_counts_in(std::string_view results);

}  // namespace tandem::results
