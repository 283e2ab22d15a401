#include "tandem/results/trial.hpp"

#include <algorithm>

namespace tandem::results {

void add_replies(std::vector<ReplyCount>& counts, const ReplyCount& more) {
  for (ReplyCount& one : counts) {
    if (one.status != more.status || one.size_bits != more.size_bits || one.type != more.type)
      continue;
    one.count += more.count;
    one.bytes += more.bytes;
    return;
  }
  counts.push_back(more);
}

std::uint64_t Traffic::failed() const {
  std::uint64_t sum = 0;
  for (const auto& [outcome, count] : failures) sum += count;
  return sum;
}

std::uint64_t Traffic::wrong_replies() const {
  std::uint64_t sum = 0;
  for (const auto& [outcome, count] : failures) sum += outcome.starts_with("bad_") ? count : 0;
  return sum;
}

std::optional<double> Traffic::error_rate() const {
  if (scheduled == 0) return std::nullopt;
  return static_cast<double>(failed()) / static_cast<double>(scheduled);
}

double Measurement::all_goodput_rps() const {
  double sum = 0;
  for (const RouteTraffic& route : routes) sum += route.traffic.goodput_rps;
  return std::max(sum, traffic.goodput_rps);
}

double PointPlan::warmup_s_of(const std::string& arm) const {
  const auto own = own_warmups_s.find(arm);
  return own == own_warmups_s.end() ? load.warmup_s : own->second;
}

const Expectation* PointPlan::expectation_of(const std::string& arm) const {
  const auto found = expectations.find(arm);
  return found == expectations.end() ? nullptr : &found->second;
}

std::optional<Slot> slot_of(const Plan& plan, const Trial& trial) {
  const auto scenario = std::ranges::find(plan.scenarios, trial.scenario, &ScenarioPlan::name);
  if (scenario == plan.scenarios.end()) return std::nullopt;
  const auto arm = std::ranges::find(scenario->arms, trial.arm, &ArmPlan::name);
  if (arm == scenario->arms.end() || trial.point >= scenario->points.size() || trial.round < 1 ||
      (trial.round > scenario->rounds && !scenario->budget_s)) {
    return std::nullopt;
  }
  return Slot{static_cast<std::size_t>(scenario - plan.scenarios.begin()), trial.point, trial.round,
              static_cast<std::size_t>(arm - scenario->arms.begin())};
}

}  // namespace tandem::results
