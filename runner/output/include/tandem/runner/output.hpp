#pragma once

#include <string>

#include "tandem/runner/analysis.hpp"

// All that a run says in words.
namespace tandem::runner {

/// Fills in every sentence of what `analyse` found for this plan.
Results with_sentences(Results results, const Plan& plan);

/// The tables and sentences for standard output.
std::string to_text(const Results& results);
std::string to_csv(const Results& results);
/// One test case for each check of the gate, which `results` must have. An open one is skipped.
std::string to_junit(const Results& results);
/// Short enough for a pull request's comment.
std::string to_markdown(const Results& results);

/// Has the Python package draw a report, and returns the path of its report.html. Throws
/// spec::UsageError with the package's own message.
std::string draw_report(const std::vector<std::string>& arguments);

/// `checkout, connections = 100, round 2 of 6, reactive`.
std::string describe(const Plan& plan, const Slot& slot);
/// Why the run should exit with status 1, or nothing.
std::optional<std::string> reason_to_fail(const Results& results);

}  // namespace tandem::runner
