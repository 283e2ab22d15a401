#pragma once

#include <vector>

#include "tandem/spec/reading/reader.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::spec::document {

/// Refuses a name that is neither a model's nor that of a table `[arm.NAME]`.
void check_arm_exists(const Value& root, const Value& name);

/// The arms in order: those listed, or else those defined, or else `blocking` and `reactive`.
std::vector<Value> arm_names(const Value& root);

/// `ready`, `ready-timeout`, `keep-running` and `warmup`.
Options arm_options(Arm& arm);

Arm read_arm(Reader& reader, const Value& root, const Value& name, const Service& service);

}  // namespace tandem::spec::document
