#pragma once

#include <string>
#include <string_view>

#include "tandem/runner/results.hpp"

namespace tandem::runner {

std::string to_json(const Plan& plan);
/// One line.
std::string to_json(const Trial& trial);
std::string to_json(const Results& results);

// These throw std::exception for text that is not what `to_json` writes.
Plan plan_from_json(std::string_view text);
Trial trial_from_json(std::string_view text);
Results results_from_json(std::string_view text);

std::string to_csv(const Results& results);

/// The tables and sentences for standard output.
std::string to_text(const Results& results);

}  // namespace tandem::runner
