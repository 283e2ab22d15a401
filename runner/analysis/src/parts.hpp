#pragma once

#include "pairs.hpp"

// The parts of `analyse`, each in the source that its comment names.
namespace tandem::runner {

/// figures.cpp: all that results.json says of one arm at one point.
ArmFigures figures_of(const PointContext& context, const Rounds& rounds);
/// limit.cpp: what the measurements, of which there must be one, show to have bounded this arm.
Limit limit_of(const PointContext& context, const Rounds& rounds);
/// recovery.cpp: how long after the load's spike, if it has one, the arm served as it did before.
std::optional<Recovery> recovery_of(const PointContext& context, const Rounds& rounds);

/// comparison.cpp. `point` has the figures of both arms.
Comparison compare(const PointContext& context, const PointResult& point, const Rounds& baseline,
                   const Rounds& arm);
/// checks.cpp: fills in `checks` and `routes`. `metric` is absent where no round has a ratio.
void add_checks(Comparison& to, const PointContext& context, const Pairs& pairs,
                const std::vector<RouteTraffic>& mix, const std::optional<RatioTest>& metric);
/// stopping.cpp. Nothing for a fixed number of rounds, and within a round.
std::optional<Stop> reason_to_stop(const PointContext& context, const PointResult& point,
                                   std::span<const Rounds> arms);
/// checks.cpp: gathers the comparisons' checks.
Gate apply_gate(const Results& results, double margin);

/// crossover.cpp: where the verdict of the comparison with this index changes, along each axis.
std::vector<Crossover> find_crossovers(const ScenarioResult& scenario, std::size_t comparison);
/// summary.cpp: fills in `crossovers`, `overall` and `highlights` from the scenario's points.
void summarise_scenario(ScenarioResult& scenario);

/// warnings.cpp.
std::vector<warning::Any> point_warnings(const PointContext& context, std::span<const Rounds> arms);
/// warnings.cpp: adds, once each, where an arm answers a request otherwise than the first does.
void add_reply_differences(std::vector<warning::Any>& found, std::span<const Rounds> arms);
/// notes.cpp.
std::vector<note::Any> notes_on(const Results& results, std::span<const Trial> trials);

}  // namespace tandem::runner
