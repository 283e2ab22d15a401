#include <algorithm>
#include <cmath>

#include "parts.hpp"
#include "thresholds.hpp"

namespace tandem::runner {
namespace {

/// Tests each possible cause against the means over an arm's rounds.
class LimitFinder {
 public:
  LimitFinder(const PointContext& context, const Rounds& rounds)
      : context_(context), load_(context.point.load), rounds_(rounds) {}

  /// The order matters. A full CPU stretches the time for which workers and resources are held and
  /// makes loops late, and workers that wait for a resource fill their pool.
  Limit find() const {
    if (auto found = backend()) return limit(LimitKind::backend, *found);
    if (auto found = generator()) return limit(LimitKind::generator, *found);
    if (auto found = machine()) return limit(LimitKind::machine, *found);
    if (auto found = unsteady()) return limit(LimitKind::unknown, *found);
    if (auto found = cpu()) return limit(LimitKind::cpu, *found);
    if (auto found = resource()) return limit(LimitKind::resource, *found);
    if (auto found = held_workers()) return limit(LimitKind::pool, *found);
    if (auto found = workers()) return limit(LimitKind::pool, *found);
    if (auto found = side_pool()) return limit(LimitKind::pool, *found);
    if (auto found = loop()) return limit(LimitKind::loop, *found);
    if (auto found = consumers()) return limit(LimitKind::consumers, *found);
    if (auto found = kept_up()) return limit(LimitKind::load, *found);
    return limit(LimitKind::unknown, unknown());
  }

 private:
  using M = const Measurement&;
  using Evidence = std::optional<evidence::Any>;

  Limit limit(LimitKind kind, evidence::Any found) const {
    return {kind, std::move(found), cpu_share_};
  }

  Evidence backend() const {
    const auto used = rounds_.mean(&Measurement::backend_cores);
    if (!used || cpu_share_ >= threshold::flat_out) return std::nullopt;
    const CpuSets& cpus = context_.cpus;
    const bool shared = cpus.backend == cpus.generator && !first_.backend_host &&
                        !first_.server_host && !first_.ranks;
    const std::size_t count = first_.backend_host ? first_.backend_host->cpus : cpus.backend.size();
    const double share = *used / static_cast<double>(count) +
                         (shared ? *rounds_.mean([](M m) { return m.generator.cpu_share; }) : 0);
    if (share < threshold::flat_out) return std::nullopt;
    return evidence::BusyBackend{share, shared};
  }

  Evidence generator() const {
    const auto spoiled = [](M m) { return !m.generator.valid; };
    const auto limited = [&](M m) {
      return spoiled(m) || m.generator.limit != GeneratorLimit::none;
    };
    if (!rounds_.mostly(spoiled) &&
        (!rounds_.mostly(limited) || cpu_share_ >= threshold::flat_out)) {
      return std::nullopt;
    }
    const auto all = rounds_.measurements();
    const auto* example = *std::ranges::find_if(all, [&](auto* m) { return limited(*m); });
    return evidence::BusyGenerator{example->generator.limit};
  }

  /// The kernel shares a full CPU out by threads, so intruders take more from one loop than from a
  /// pool.
  Evidence machine() const {
    const auto intruded = rounds_.mean(&Measurement::intruded_share);
    if (intruded <= threshold::intrusion || cores_ < threshold::awake_cores || kept_up()) {
      return std::nullopt;
    }
    const double own = *cores_ / static_cast<double>(context_.cpus.server.size());
    if (own + *intruded < threshold::crowded) return std::nullopt;
    return evidence::OtherProcesses{*intruded};
  }

  /// What a server carries while it is still warming up is no capacity.
  Evidence unsteady() const {
    if (rounds_.mean(&Measurement::steady).value_or(1) > 0.5) return std::nullopt;
    return evidence::NotSteady{*rounds_.mean(&Measurement::warmup_s)};
  }

  Evidence cpu() const {
    if (!cores_ || served_rps_ <= 0) return std::nullopt;
    const double cost_s = *cores_ / served_rps_;
    const bool only_at_peak =
        uneven_ && *load_.peak_rate * cost_s >= static_cast<double>(usable_cores_);
    if (cpu_share_ < saturated_ && !only_at_peak) return std::nullopt;
    if (!load_.mean_rate && cpu_share_ < threshold::saturated_without_queue && kept_up()) {
      return std::nullopt;
    }
    evidence::BusyCpu found{
        usable_cores_,
        rounds_.mean(metric_by_key("cpu_us_per_request")).value_or(cost_s * 1e6) / 1e6,
        only_at_peak};
    // Closed load that waits for little but the CPU asks for all there is, however much.
    std::optional<double> asked = load_.peak_rate;
    if (!asked && unhindered_rate() < connections_ / (2 * cost_s)) asked = unhindered_rate();
    if (asked) found.cores_needed = *asked * cost_s;
    return found;
  }

  Evidence resource() const {
    if (!first_.counters) return std::nullopt;
    Evidence worst;
    double most_waiting = 0;
    for (const auto& entry : first_.counters->resources) {
      const std::string& name = entry.first;
      const auto use = mean_use([&](const ServerCounters& c) { return c.resources.at(name); });
      if (use->waiting <= most_waiting || !is_bottleneck(*use)) continue;
      most_waiting = use->waiting;
      // The steps know best: the counters miss a request that is cancelled after its lease, and
      // show a shorter time for one that is cancelled during it.
      const auto expected = [&](const auto& by_resource) {
        return by_resource.contains(name) ? by_resource.at(name) : 0;
      };
      worst = expectation_ ? full_pool(name, *use, expected(expectation_->leases),
                                       expected(expectation_->held_s))
                           : full_pool(name, *use, use->leases_per_s / served_rps_);
    }
    return worst;
  }

  Evidence held_workers() const {
    if (!workers_ || workers_->busy < threshold::flat_out * static_cast<double>(workers_->size)) {
      return std::nullopt;
    }
    const auto& slow = first_.slow_clients;
    if (slow && slow->clients >= workers_->size) {
      return evidence::HeldWorkers{workers_->size, slow->clients};
    }
    return served_rps_ > 0 ? Evidence() : evidence::HeldWorkers{workers_->size};
  }

  Evidence workers() const {
    if (!workers_ || !is_bottleneck(*workers_)) return std::nullopt;
    return full_pool(std::nullopt, *workers_, workers_->leases_per_s / served_rps_);
  }

  Evidence side_pool() const {
    const auto ceiling = expectation_ ? expectation_->side_pool : std::nullopt;
    if (!ceiling || served_rps_ < saturated_ * ceiling->rps) return std::nullopt;
    return evidence::AtCeiling{served_rps_, *ceiling};
  }

  Evidence loop() const {
    // Closed load on a fixed wait comes in waves. A loop that works through one is late for that
    // long without being blocked.
    const bool has_waves = !load_.mean_rate && !context_.is_search();
    const double wave_us = has_waves ? cpu_share_.value_or(0) * (latency_us_ + think_us_) : 0;
    const auto lag_us = rounds_.mean(metric_by_key("loop_lag_us"));
    if (lag_us < std::max({threshold::loop_lag_us, threshold::loop_lag * latency_us_, wave_us})) {
      return std::nullopt;
    }
    return evidence::BlockedLoop{*lag_us};
  }

  Evidence consumers() const {
    if (!first_.messages) return std::nullopt;
    const double sent = *rounds_.mean([](M m) { return m.messages.value().sent_per_s; });
    const double finished = *rounds_.mean([](M m) { return m.messages.value().finished_per_s; });
    if (finished >= threshold::share_served * sent) return std::nullopt;
    return evidence::SlowConsumers{sent, finished, *rounds_.mean(metric_by_key("peak_backlog"))};
  }

  Evidence kept_up() const {
    if (context_.is_search() || goodput_rps_ <= 0) return std::nullopt;
    if (load_.mean_rate) {
      const bool fails = rounds_.mean(metric_by_key("error_rate")) > threshold::errors;
      return fails || is_short_of_rate() ? Evidence() : evidence::KeptUp{latency_us_};
    }
    const double least_us = expectation_ ? expectation_->latency_us
                                         : rounds_.mean(&Measurement::least_latency_us).value_or(0);
    const bool near_least = latency_us_ <= threshold::over_least_latency * least_us;
    if (!near_least && latency_us_ - least_us > threshold::share_of_think_time * think_us_) {
      return std::nullopt;
    }
    return evidence::KeptUp{latency_us_, near_least};
  }

  evidence::Any unknown() const {
    const auto share = [](M m, std::uint64_t part) {
      return static_cast<double>(part) /
             static_cast<double>(std::max<std::uint64_t>(m.traffic.scheduled, 1));
    };
    const double wrong = *rounds_.mean([&](M m) { return share(m, m.traffic.wrong_replies()); });
    if (wrong <= threshold::errors) {
      return evidence::NoCause{rounds_.mostly([&](M m) {
        return share(m, m.generator.waited_for_connection) > threshold::waited_for_connection;
      })};
    }
    for (const RouteTraffic& route : first_.routes) {
      if (route.sample && route.sample->status >= 300 && route.traffic.wrong_replies() > 0) {
        return evidence::WrongReplies{wrong, route.name, route.sample->status};
      }
    }
    return evidence::WrongReplies{wrong};
  }

  bool is_short_of_rate() const {
    return goodput_rps_ < threshold::share_served * load_.mean_rate.value_or(0);
  }

  /// Nearly always full, or the place where requests spend much of their time, as in a spike.
  bool is_bottleneck(const PoolUse& use) const {
    if (use.leases_per_s <= 0 || served_rps_ <= 0) return false;
    const double wait_us = use.waiting / served_rps_ * 1e6;
    if (use.busy >= saturated_ * static_cast<double>(use.size)) {
      return wait_us >= threshold::wait_at_full_pool * latency_us_ || is_short_of_rate();
    }
    return uneven_ && wait_us >= threshold::wait_in_spike * latency_us_;
  }

  /// Finds the size that would do by Little's law, for a request that takes so many `leases`.
  evidence::FullPool full_pool(const std::optional<std::string>& resource, const PoolUse& use,
                               double leases, double least_held_s = 0) const {
    evidence::FullPool found{resource, use.size,
                             std::min(1.0, use.busy / static_cast<double>(use.size)),
                             use.waiting / use.leases_per_s,
                             std::max(least_held_s, leases * use.busy / use.leases_per_s)};
    if (load_.peak_rate) {
      found.size_needed = std::ceil(*load_.peak_rate * found.held_s);
    } else if (!context_.is_search()) {
      // What closed load would ask for if no request waited for this or for a worker.
      const double waiting = use.waiting + (resource && workers_ ? workers_->waiting : 0);
      const double rate = unhindered_rate().value_or(served_rps_ * connections_ /
                                                     std::max(connections_ - waiting, use.busy));
      found.size_needed = std::ceil(
          std::min(rate * found.held_s, connections_ * std::max(1.0, std::round(leases))));
    }
    return found;
  }

  /// What closed load would ask for if each request took only its critical path.
  std::optional<double> unhindered_rate() const {
    if (context_.is_search() || expectation_ == nullptr) return std::nullopt;
    return connections_ / (expectation_->latency_us / 1e6 + load_.think_s);
  }

  std::optional<PoolUse> mean_use(
      const std::function<std::optional<PoolUse>(const ServerCounters&)>& pool_of) const {
    const auto mean = [&](auto PoolUse::* member) {
      return rounds_.mean([&](M m) -> std::optional<double> {
        const auto use = m.counters ? pool_of(*m.counters) : std::nullopt;
        return use ? std::optional(static_cast<double>(*use.*member)) : std::nullopt;
      });
    };
    if (!mean(&PoolUse::size)) return std::nullopt;
    return PoolUse{static_cast<std::size_t>(*mean(&PoolUse::size)), *mean(&PoolUse::leases_per_s),
                   *mean(&PoolUse::busy), *mean(&PoolUse::waiting)};
  }

  /// No more than it has threads to run on them.
  std::size_t count_usable_cores() const {
    std::size_t cores = first_.server_host ? first_.server_host->cpus : context_.cpus.server.size();
    if (first_.server) cores = std::min<std::size_t>(cores, first_.server->peak_threads);
    if (first_.counters && !workers_)
      cores = std::min(cores, first_.counters->loops.value_or(cores));
    return std::max<std::size_t>(cores, 1);
  }

  const PointContext& context_;
  const LoadPlan& load_;
  const Rounds& rounds_;
  const Measurement& first_ = *rounds_.measurements().front();
  const Expectation* expectation_ = context_.point.expectation_of(rounds_.arm);
  double connections_ = static_cast<double>(load_.connections);
  double think_us_ = load_.think_s * 1e6;
  bool uneven_ = load_.peak_rate > load_.mean_rate.value_or(0) * threshold::uneven_load;
  double saturated_ = context_.is_search() ? threshold::saturated_in_search : threshold::saturated;
  double goodput_rps_ = *rounds_.mean(&Measurement::all_goodput_rps);
  double served_rps_ =
      *rounds_.mean([](M m) { return m.counters ? m.counters->served_rps : m.all_goodput_rps(); });
  double latency_us_ = rounds_.mean(metric_by_key("mean_us")).value_or(0);
  std::optional<PoolUse> workers_ = mean_use(&ServerCounters::workers);
  std::size_t usable_cores_ = count_usable_cores();
  std::optional<double> cores_ = rounds_.mean(metric_by_key("cpu_cores"));
  std::optional<double> cpu_share_ =
      cores_ ? std::optional(*cores_ / static_cast<double>(usable_cores_)) : std::nullopt;
};

}  // namespace

Limit limit_of(const PointContext& context, const Rounds& rounds) {
  return LimitFinder(context, rounds).find();
}

}  // namespace tandem::runner
