#include "tandem/spec/scenario.hpp"

namespace tandem::spec {

LoadSpec load_for(const Arm& arm, LoadSpec load) {
  if (!arm.multiplex) return load;
  load.http2 = true;
  load.streams *= *arm.multiplex;
  load.connections = (connections_of(load) + *arm.multiplex - 1) / *arm.multiplex;
  return load;
}

std::optional<Duration> expected_time(const Scenario& scenario) {
  using Seconds = std::chrono::duration<double>;
  if (!scenario.rounds) return std::nullopt;
  const auto rounds = static_cast<double>(*scenario.rounds);
  Seconds total{};
  for (const Point& point : scenario.points) {
    const std::optional<Duration> window = window_of(point.load);
    if (!window || point.load.find_capacity) return std::nullopt;
    for (const Arm& arm : point.arms) {
      const double fresh = arm.keep_running || arm.kind == Arm::Kind::url ? 1 : rounds;
      total += Seconds(arm.warmup.value_or(point.load.warmup)) * fresh +
               Seconds(point.load.warmup) * (rounds - fresh) + Seconds(*window) * rounds;
    }
  }
  if (total >= Duration::max()) return std::nullopt;
  return std::chrono::duration_cast<Duration>(total);
}

}  // namespace tandem::spec
