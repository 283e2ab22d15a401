#pragma once

#include <span>
#include <string_view>

#include "tandem/results/results.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::runner {

// The whole runner works on these types.
using namespace tandem::results;

Plan make_plan(std::span<const spec::Scenario> scenarios, Machine machine, std::uint64_t seed);

/// Every trial, in the order of running. A round has each arm once, shuffled by the plan's seed.
std::vector<Slot> schedule(const Plan& plan);

/// The seed of the load and of the server. All arms of a round get the same.
std::uint64_t seed_of(const Plan& plan, const Slot& slot);

/// `load.connections` is `connections`.
std::string_view short_key(std::string_view key);
std::string to_string(const ParamValue& value);
/// `connections = 100`.
std::string param_label(std::string_view key, const ParamValue& value);

}  // namespace tandem::runner
