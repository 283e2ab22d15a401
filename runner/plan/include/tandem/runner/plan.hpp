#pragma once

#include <span>
#include <string_view>

#include "tandem/results/results.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::runner {

// The whole runner works on these types.
using namespace tandem::results;

Plan make_plan(std::span<const spec::Scenario> scenarios, Machine machine, std::uint64_t seed);

/// The trials of this slot's round, in the order of running: shuffled by the plan's seed in an odd
/// round, and the reverse of that in the next.
std::vector<Slot> round_of(const Plan& plan, const Slot& slot);
/// Those of all the rounds that the plan has or, under `auto`, guesses at.
std::vector<Slot> schedule(const Plan& plan);

/// The seed of the load and of the server. The models of a round get the same. Other arms may share
/// a cache, in which one would find what another has asked for, so each gets its own.
std::uint64_t seed_of(const Plan& plan, const Slot& slot);

/// `load.connections` is `connections`.
std::string_view short_key(std::string_view key);
std::string to_string(const ParamValue& value);
/// `connections = 100`.
std::string param_label(std::string_view key, const ParamValue& value);

}  // namespace tandem::runner
