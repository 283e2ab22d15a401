#include <algorithm>
#include <set>

#include "parts.hpp"
#include "thresholds.hpp"

namespace tandem::runner {

std::vector<note::Any> notes_on(const Results& results, std::span<const Trial> trials) {
  std::map<std::optional<HostUse>, std::set<std::string>> arms_by_host;
  std::set<HostUse> upstreams;
  std::optional<RanksUse> most_skewed;
  bool any_remote = false;
  bool any_local = false;
  for (const Trial& trial : trials) {
    const auto& m = trial.outcome.measurement;
    (m && m->server_host ? any_remote : any_local) = true;
    if (!m) continue;
    if (m->server) arms_by_host[m->server_host].insert(trial.arm);
    if (m->backend_host) upstreams.insert(*m->backend_host);
    if (m->ranks && (!most_skewed || m->ranks->clock_skew_us > most_skewed->clock_skew_us)) {
      most_skewed = m->ranks;
    }
  }
  if (!any_remote) arms_by_host.clear();

  std::vector<note::Any> notes;
  const auto notice = [&](note::Circumstance circumstance, bool holds) {
    if (holds) notes.emplace_back(note::Noticed{circumstance});
  };
  using enum note::Circumstance;
  for (const auto& [host, arms] : arms_by_host) {
    notes.emplace_back(note::RanOn{host, {arms.begin(), arms.end()}});
  }
  notice(several_hosts, arms_by_host.size() > 1);
  for (const HostUse& host : upstreams) notes.emplace_back(note::BackendRanOn{host});
  if (most_skewed) notes.emplace_back(note::ClockSkew{*most_skewed});
  const Machine& machine = results.machine;
  notice(cut_short, !results.complete);
  notice(resumed, std::ranges::any_of(trials, &Trial::resumed));
  notice(shared_cpu, any_local && machine.cpu_sets.server == machine.cpu_sets.generator);
  notice(steal, machine.steal_share > threshold::steal);
  notice(not_release, machine.versions.build != "Release");
  return notes;
}

}  // namespace tandem::runner
