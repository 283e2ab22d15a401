#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tandem/spec/scenario.hpp"

namespace tandem::runner {

/// Reads the file of each load that replays one, so that a bad one is found before any trial.
void read_recordings(std::span<spec::Scenario> scenarios);

/// Throws spec::UsageError where some trial would need more open files than `limit`. An open load
/// that names no number of connections is given as many as fit; the messages returned say so.
std::vector<std::string> fit_open_files(std::span<spec::Scenario> scenarios, std::uint64_t limit);

/// Throws spec::UsageError where a trial needs a program that is missing, or a figure that cannot
/// be measured.
void require_means(std::span<const spec::Scenario> scenarios);

}  // namespace tandem::runner
