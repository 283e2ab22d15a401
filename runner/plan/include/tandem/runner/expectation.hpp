#pragma once

#include <optional>

#include "tandem/runner/plan.hpp"

namespace tandem::runner {

/// What the steps allow a built-in model on so many CPUs. Absent where they cost nothing, or where
/// failures, timeouts or polling leave their cost open.
std::optional<Expectation> expectation_of(const spec::Point& point, const spec::Arm& arm,
                                          const LoadPlan& load, std::size_t cpus);

/// The most upstream calls that one request to this service has under way at once.
std::size_t calls_at_once(const spec::Service& service);

}  // namespace tandem::runner
