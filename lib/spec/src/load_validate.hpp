#pragma once

#include <string_view>

#include "tandem/spec/load.hpp"

// The parts of `validate`. Each throws UsageError.
namespace tandem::spec {

void refuse_load_if(bool wrong, std::string_view message);
/// For one with all that is inherited filled in.
void validate_request(const RequestSpec& request);
/// Journeys, the names in braces, data files and user stages.
void validate_users(const LoadSpec& spec);

}  // namespace tandem::spec
