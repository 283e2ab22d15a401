#include "notes.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "../words.hpp"

namespace tandem::runner {
namespace {

std::string place_of(const std::optional<HostUse>& host) {
  return host ? fmt::format("{} ({})", host->name, words::count(host->cpus, "CPU"))
              : "this machine";
}

std::string listed(const std::set<std::string>& names) {
  return words::list(std::vector<std::string>(names.begin(), names.end()));
}

}  // namespace

std::vector<std::string> notes_on_hosts(std::span<const Trial> trials) {
  std::map<std::string, std::set<std::string>> arms_by_place;
  std::set<std::string> backends;
  std::optional<RanksUse> most_skewed;
  bool any_remote = false;
  for (const Trial& trial : trials) {
    const auto& m = trial.outcome.measurement;
    if (!m) continue;
    if (m->server) arms_by_place[place_of(m->server_host)].insert(trial.arm);
    any_remote = any_remote || m->server_host;
    if (m->backend_host) backends.insert(place_of(m->backend_host));
    if (m->ranks && (!most_skewed || m->ranks->clock_skew_us > most_skewed->clock_skew_us)) {
      most_skewed = m->ranks;
    }
  }
  std::vector<std::string> notes;
  if (!any_remote) arms_by_place.clear();
  notes.reserve(arms_by_place.size());
  for (const auto& [place, arms] : arms_by_place) {
    notes.push_back(fmt::format("{} ran on {}.", listed(arms), place));
  }
  if (arms_by_place.size() > 1) {
    notes.emplace_back("Where arms ran on different hosts, their ratio compares the hosts too.");
  }
  if (!backends.empty()) notes.push_back(fmt::format("The backend ran on {}.", listed(backends)));
  if (most_skewed) {
    notes.push_back(fmt::format(
        "The load came from ranks. Their clocks' skew was at most {} (give or take {}), among {}.",
        words::microseconds(most_skewed->clock_skew_us),
        words::microseconds(most_skewed->clock_skew_error_us),
        words::count(most_skewed->count, "rank")));
  }
  return notes;
}

}  // namespace tandem::runner
