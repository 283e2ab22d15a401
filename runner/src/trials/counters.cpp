#include <boost/json/parse.hpp>

#include "window.hpp"

namespace tandem::runner {
namespace {

/// Two readings of one object of counters.
struct Readings {
  std::optional<std::size_t> setting(std::string_view key) const {
    const boost::json::value& value = last.at(key);
    return value.is_null() ? std::nullopt : std::optional(value.to_number<std::size_t>());
  }

  std::optional<double> per_second(std::string_view key) const {
    if (last.at(key).is_null()) return std::nullopt;
    return (last.at(key).to_number<double>() - first.at(key).to_number<double>()) / seconds;
  }

  std::optional<PoolUse> pool(std::string_view size, std::string_view leases,
                              std::string_view held_us, std::string_view wait_us) const {
    if (!setting(size) || !per_second(leases)) return std::nullopt;
    return PoolUse{*setting(size), *per_second(leases), per_second(held_us).value() / 1e6,
                   per_second(wait_us).value() / 1e6};
  }

  const boost::json::value& first;
  const boost::json::value& last;
  double seconds;
};

}  // namespace

ServerCounters counters_between(const ServerOutput::Line& first, const ServerOutput::Line& last) {
  const boost::json::value before = boost::json::parse(first.text);
  const boost::json::value after = boost::json::parse(last.text);
  const Readings all{before, after, std::chrono::duration<double>(last.at - first.at).count()};
  ServerCounters counters{
      .served_rps = all.per_second("requests").value() - all.per_second("shed").value_or(0),
      .loops = all.setting("loops"),
      .workers = all.pool("pool", "queue_waits", "worker_busy_us", "queue_wait_us"),
      .context_switches_per_s = all.per_second("context_switches"),
      .threads_refused_per_s = all.per_second("threads_refused")};
  if (const auto samples = all.per_second("loop_lag_samples"); samples > 0) {
    counters.loop_lag_us = all.per_second("loop_lag_us").value() / *samples;
  }
  for (const auto& entry : after.at("resources").as_object()) {
    const Readings one{before.at("resources").at(entry.key()), entry.value(), all.seconds};
    counters.resources[entry.key()] = one.pool("size", "leases", "held_us", "wait_us").value();
  }
  return counters;
}

}  // namespace tandem::runner
