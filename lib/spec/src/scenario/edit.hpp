#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/reading/document.hpp"
#include "tandem/spec/scenario_file.hpp"

namespace tandem::spec::document {

/// Puts `value` at a key such as `load.rate`, `route.1.steps.2.cpu` or `step.NAME.cpu`. An item of
/// a list is found by its `name` or by its number from 1.
void assign(Value& root, std::string_view key, const Value& value);

/// Gives `root` a `sweep` with one list for each whole key, however the keys were written.
void flatten_sweep(Value& root);

/// Needs a flat sweep. A setting for a swept key takes that key out of the sweep.
void apply_setting(Value& root, const Overrides::Setting& setting);

/// Keeps only the arms named, in that order. Needs a flat sweep.
void choose_arms(Value& root, const std::vector<std::string>& names);

}  // namespace tandem::spec::document
