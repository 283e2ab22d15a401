#pragma once

#include <stdexcept>

#include "tandem/runner/plan.hpp"

namespace tandem::runner {

/// Ends a trial without figures. The message is the outcome's reason.
struct TrialEnded : std::runtime_error {
  TrialEnded(Status how, const std::string& reason) : std::runtime_error(reason), status(how) {}
  Status status;
};

/// Ends a trial without an outcome, since the user has stopped the run.
struct Interrupted {};

}  // namespace tandem::runner
