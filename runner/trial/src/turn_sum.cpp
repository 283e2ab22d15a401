#include <algorithm>
#include <cmath>
#include <numbers>

#include "measurement.hpp"
#include "tandem/load/merge.hpp"

namespace tandem::runner {
namespace {

double length_s(spec::Duration time) { return std::chrono::duration<double>(time).count(); }

/// Closed load on a fixed wait comes in waves, and a window's edge may cut one off in every round
/// alike. Weights that fade out toward both edges (Hann's) leave under 2% of that from three waves
/// on. Returns the share by which a window that is too short even for that may be wrong.
double even_out_waves(load::Result& result, const spec::LoadSpec& load) {
  const spec::Duration wave = result.quickest.value_or(spec::Duration()) + load.think;
  if (spec::is_open_load(load) || load.requests || load.recording || !load.user_stages.empty() ||
      result.duration >= 20 * wave)
    return 0;
  const double waves = length_s(result.duration) / length_s(wave);
  if (waves < 2.5 || result.series.size() < 8) return 1 / waves;
  double weighted = 0;
  double weights = 0;
  for (const load::Interval& interval : result.series) {
    const double middle =
        length_s(interval.start + interval.length / 2) / length_s(result.duration);
    const double weight = std::pow(std::sin(std::numbers::pi * middle), 2);
    weighted += weight * static_cast<double>(interval.ok);
    weights += weight * length_s(interval.length);
  }
  if (result.goodput_rps <= 0) return 0;
  const double factor = weighted / weights / result.goodput_rps;
  result.goodput_rps *= factor;
  for (load::RouteResult& route : result.routes) route.goodput_rps *= factor;
  return 0;
}

/// Means of figures that turns may lack, weighted by the turns' lengths.
struct TurnMean {
  std::optional<double> operator()(auto figure) const {
    double sum = 0;
    double seconds = 0;
    for (const Turn& turn : turns) {
      const std::optional<double> value = figure(turn);
      if (!value) continue;
      sum += *value * length_s(turn.load.duration);
      seconds += length_s(turn.load.duration);
    }
    return seconds > 0 ? std::optional(sum / seconds) : std::nullopt;
  }

  const std::vector<Turn>& turns;
};

load::Result sum_of_loads(const std::vector<Turn>& turns) {
  const TurnMean mean{turns};
  // What holds for at least half of the turns holds for the trial.
  const auto trouble = [](const Turn& turn) {
    return std::tuple(!turn.load.valid, turn.load.generator.limit != load::Limit::none,
                      turn.load.problems.size());
  };
  std::vector<const Turn*> by_trouble;
  by_trouble.reserve(turns.size());
  for (const Turn& turn : turns) by_trouble.push_back(&turn);
  std::ranges::sort(by_trouble, {}, [&](const Turn* turn) { return trouble(*turn); });
  load::Result total = by_trouble[turns.size() / 2]->load;
  const load::Limit limit = total.generator.limit;

  static_cast<load::WithFigures<load::Totals>&>(total) = {};
  total.series.clear();
  spec::Duration duration{};
  for (const Turn& turn : turns) {
    const load::Result& part = turn.load;
    load::merge(total, part);
    const auto good = std::llround(part.goodput_rps * length_s(part.duration));
    total.series.push_back({duration, part.duration, static_cast<std::uint64_t>(good),
                            part.requests.failed(), part.latency.percentile(50),
                            part.latency.percentile(90), part.latency.percentile(99),
                            part.latency.max()});
    duration += part.duration;
  }
  total.duration = duration;
  total.generator.limit = limit;
  total.generator.cpu_share = *mean([](const Turn& turn) { return turn.load.generator.cpu_share; });
  total.goodput_rps = *mean([](const Turn& turn) { return turn.load.goodput_rps; });
  for (std::size_t index = 0; index < total.routes.size(); ++index) {
    total.routes[index].goodput_rps =
        *mean([&](const Turn& turn) { return turn.load.routes[index].goodput_rps; });
  }
  return total;
}

void add_usage(process::Usage& total, const process::Usage& part) {
  total.seconds += part.seconds;
  total.user_seconds += part.user_seconds;
  total.kernel_seconds += part.kernel_seconds;
  total.peak_memory_bytes = std::max(total.peak_memory_bytes, part.peak_memory_bytes);
  total.peak_threads = std::max(total.peak_threads, part.peak_threads);
  const bool has_switches = total.context_switches && part.context_switches;
  total.context_switches =
      has_switches ? std::optional(*total.context_switches + *part.context_switches) : std::nullopt;
}

void set_mean_counters(ServerCounters& total, const TurnMean& mean) {
  const auto of = [&](auto figure) {
    return mean([&](const Turn& turn) {
      return turn.server.counters
                 ? std::optional<double>(std::invoke(figure, *turn.server.counters))
                 : std::nullopt;
    });
  };
  const auto set_pool = [&](PoolUse& pool, auto pool_of) {
    for (const auto part : {&PoolUse::leases_per_s, &PoolUse::busy, &PoolUse::waiting}) {
      pool.*part = *of([&](const ServerCounters& counters) { return pool_of(counters).*part; });
    }
  };
  total.served_rps = *of(&ServerCounters::served_rps);
  total.loop_lag_us = of(&ServerCounters::loop_lag_us);
  total.context_switches_per_s = of(&ServerCounters::context_switches_per_s);
  if (total.workers)
    set_pool(*total.workers, [](const ServerCounters& one) { return *one.workers; });
  for (auto& entry : total.resources) {
    set_pool(entry.second,
             [&](const ServerCounters& one) { return one.resources.at(entry.first); });
  }
}

Measurement sum_of_servers(const std::vector<Turn>& turns) {
  const TurnMean mean{turns};
  Measurement total = turns.front().server;
  for (const Turn& turn : std::span(turns).subspan(1)) {
    if (total.server && turn.server.server) add_usage(*total.server, *turn.server.server);
  }
  for (const auto share :
       {&Measurement::backend_cores, &Measurement::steal_share, &Measurement::intruded_share}) {
    total.*share = mean([&](const Turn& turn) { return turn.server.*share; });
  }
  if (total.counters) set_mean_counters(*total.counters, mean);
  return total;
}

}  // namespace

Measurement measurement_of(std::vector<Turn> turns, const ActiveTrial& trial) {
  constexpr double shortest_s = 0.4;  // /proc/stat counts in hundredths of a second.
  double wave_error = 0;
  for (Turn& turn : turns) {
    wave_error += even_out_waves(turn.load, trial.load) / static_cast<double>(turns.size());
  }
  Measurement measurement = turns.size() == 1 ? turns.front().server : sum_of_servers(turns);
  load::Result result = turns.size() == 1 ? std::move(turns.front().load) : sum_of_loads(turns);
  if (turns.size() > 1 && trial.load.slo) result.slo = load::check_slo(*trial.load.slo, result);
  add_load_result(measurement, result, trial.redactor);
  measurement.wave_error = wave_error;
  if (measurement.window_s < shortest_s) measurement.intruded_share.reset();
  return measurement;
}

}  // namespace tandem::runner
