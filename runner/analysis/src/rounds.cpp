#include "rounds.hpp"

#include <algorithm>

#include "tandem/stats/interval.hpp"

namespace tandem::runner {

std::vector<const Measurement*> Rounds::measurements() const {
  std::vector<const Measurement*> found;
  for (const auto& [round, outcome] : outcomes) {
    if (outcome->measurement) found.push_back(&*outcome->measurement);
  }
  return found;
}

std::vector<double> Rounds::values(const Figure& figure) const {
  std::vector<double> found;
  for (const Measurement* measurement : measurements()) {
    if (const auto value = figure(*measurement)) found.push_back(*value);
  }
  return found;
}

std::optional<double> Rounds::mean(const Figure& figure) const {
  const std::vector<double> found = values(figure);
  return found.empty() ? std::nullopt : std::optional(stats::summarise(found).mean);
}

bool Rounds::mostly(const std::function<bool(const Measurement&)>& holds) const {
  return mean([&](const Measurement& m) { return holds(m) ? 1.0 : 0.0; }) >= 0.5;
}

std::optional<std::string> Rounds::reason_for(Status status) const {
  for (const auto& [round, outcome] : outcomes) {
    if (outcome->status == status) return outcome->reason;
  }
  return std::nullopt;
}

std::vector<RouteTraffic> Rounds::routes() const {
  const auto all = measurements();
  return all.empty() ? std::vector<RouteTraffic>() : all.front()->routes;
}

MessageCounts Rounds::message_counts() const {
  MessageCounts total;
  for (const Measurement* m : measurements()) {
    for (const auto count : {&MessageCounts::sent, &MessageCounts::lost, &MessageCounts::repeated,
                             &MessageCounts::failed, &MessageCounts::undrained}) {
      if (m->messages) total.*count += m->messages->counts.*count;
    }
  }
  return total;
}

std::optional<Estimate> estimate_of(const std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  if (values.size() == 1) return Estimate{values.front()};
  const stats::Interval interval = stats::mean_interval(stats::summarise(values));
  return Estimate{interval.mean, std::max(0.0, interval.low), interval.high};
}

}  // namespace tandem::runner
