#include "limit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../words.hpp"
#include "messages.hpp"

namespace tandem::runner {
namespace {

/// A server this busy would gain little from a faster generator or backend.
constexpr double flat_out = 0.9;

std::string_view generator_fault(load::Limit limit) {
  switch (limit) {
    case load::Limit::cpu:
      return "it ran out of CPU";
    case load::Limit::open_files:
      return "it ran out of open files";
    case load::Limit::local_ports:
      return "it ran out of local ports";
    default:
      return "it could not keep its schedule";
  }
}

/// Weighs each suspect against the means over the rounds. A suspect gives its evidence in words,
/// or nothing.
class Inquiry {
 public:
  Inquiry(const Setting& setting, const Rounds& rounds)
      : setting_(setting), load_(setting.point.load), rounds_(rounds), arm_(rounds.arm) {}

  /// The order matters. A full CPU stretches the time for which workers and resources are held and
  /// makes loops late, and workers that wait for a resource fill their pool.
  Limit conclude() const {
    if (auto found = backend()) return {LimitKind::backend, *found};
    if (auto found = generator()) return {LimitKind::generator, *found};
    if (auto found = machine()) return {LimitKind::machine, *found};
    if (auto found = cpu()) return {LimitKind::cpu, *found};
    if (auto found = resource()) return {LimitKind::resource, *found};
    if (auto found = held_workers()) return {LimitKind::pool, *found};
    if (auto found = workers()) return {LimitKind::pool, *found};
    if (auto found = side_pool()) return {LimitKind::pool, *found};
    if (auto found = loop()) return {LimitKind::loop, *found};
    if (auto found = consumers_behind(rounds_)) return {LimitKind::consumers, *found};
    if (auto found = load()) return {LimitKind::load, *found};
    return {LimitKind::unknown, unknown()};
  }

 private:
  using M = const Measurement&;
  using Evidence = std::optional<std::string>;
  using PoolOf = std::function<const PoolUse*(const ServerCounters&)>;

  Evidence backend() const {
    const auto used = rounds_.mean(&Measurement::backend_cores);
    if (!used || server_flat_out()) return std::nullopt;
    const CpuSets& cpus = setting_.cpus;
    const Measurement& first = *rounds_.measurements().front();
    const bool shared =
        cpus.backend == cpus.generator && !first.backend_host && !first.server_host && !first.ranks;
    const std::size_t count = first.backend_host ? first.backend_host->cpus : cpus.backend.size();
    const double share = *used / static_cast<double>(count) + (shared ? generator_share_ : 0);
    if (share < 0.9) return std::nullopt;
    return fmt::format("{} was held back by the backend: {} CPU was {} busy.", arm_,
                       shared ? "with the generator on it too, its" : "its", words::percent(share));
  }

  Evidence generator() const {
    const auto spoiled = [](M m) { return !m.generator.valid; };
    const auto limited = [&](M m) { return spoiled(m) || m.generator.limit != load::Limit::none; };
    if (!rounds_.mostly(spoiled) && (!rounds_.mostly(limited) || server_flat_out())) {
      return std::nullopt;
    }
    const auto all = rounds_.measurements();
    const auto* example = *std::ranges::find_if(all, [&](auto* m) { return limited(*m); });
    return fmt::format("{} was held back by the load generator: {}{}.", arm_,
                       generator_fault(example->generator.limit), cpu_aside());
  }

  /// The kernel shares a full CPU out by threads, so intruders take more from one loop than from a
  /// pool. A server that mostly sleeps goes ahead of them.
  Evidence machine() const {
    const auto intruded = rounds_.mean(&Measurement::intruded_share);
    if (!cores_ || !intruded || intruded <= notable_intrusion || load()) return std::nullopt;
    const double own = *cores_ / static_cast<double>(setting_.cpus.server.size());
    if (*cores_ < 0.2 || own + *intruded < 0.8) return std::nullopt;
    return fmt::format("{} was held back by other processes, which used {} of its CPUs.", arm_,
                       words::percent(*intruded));
  }

  Evidence cpu() const {
    if (!cores_ || served_rps_ <= 0) return std::nullopt;
    const double cost_s = *cores_ / served_rps_;
    const bool only_at_peak = uneven_ && *load_.peak_rate * cost_s >= usable_cores();
    if (*cores_ < saturated_ * usable_cores() && !only_at_peak) return std::nullopt;
    // Closed load that is served without a queue would be no faster on more cores.
    if (!load_.mean_rate && *cores_ < 0.95 * usable_cores() && load()) return std::nullopt;
    const std::string evidence =
        fmt::format("{} was limited by its CPU: it used {} of {}{}, at {} a request.", arm_,
                    words::percent(*cores_ / usable_cores()),
                    words::count(static_cast<std::size_t>(usable_cores()), "core"),
                    only_at_peak ? " over the whole window" : "", words::seconds(cost_s));
    // Closed load that waits for little but the CPU asks for all there is, however much.
    std::optional<double> asked = load_.peak_rate;
    if (!asked && unhindered_rate() < connections_ / (2 * cost_s)) asked = unhindered_rate();
    if (!asked) return fmt::format("{} Each core carries {}.", evidence, words::rate(1 / cost_s));
    const std::string demand = load_.peak_rate
                                   ? fmt::format("The {} asked for", words::rate(*asked))
                                   : fmt::format("Serving the {} without a queue",
                                                 words::count(load_.connections, "connection"));
    return fmt::format("{} {} would need about {:.1f} cores.", evidence, demand, *asked * cost_s);
  }

  Evidence resource() const {
    const auto& counters = rounds_.measurements().front()->counters;
    if (!counters) return std::nullopt;
    Evidence worst;
    double most_waiting = 0;
    for (const auto& entry : counters->resources) {
      const std::string& name = entry.first;
      const auto use = mean_use([&](const ServerCounters& c) { return &c.resources.at(name); });
      if (use->waiting <= most_waiting || !is_bottleneck(*use)) continue;
      most_waiting = use->waiting;
      worst = fmt::format("{} was limited by the resource {}, of size {}: {}", arm_, name,
                          words::whole(static_cast<double>(use->size)),
                          littles_law(*use, leases_per_request(name, *use), least_held_s(name)));
    }
    return worst;
  }

  /// Little's law has nothing to work on where workers are held for longer than the window.
  Evidence held_workers() const {
    if (!workers_ || workers_->busy < flat_out * static_cast<double>(workers_->size)) {
      return std::nullopt;
    }
    const std::string evidence = fmt::format("{} was limited by its pool of {}", arm_,
                                             words::count(workers_->size, "worker"));
    const auto& slow = rounds_.measurements().front()->slow_clients;
    if (slow && slow->clients >= workers_->size) {
      return fmt::format("{}: each slow client holds one, so it needs a size above {}.", evidence,
                         words::whole(static_cast<double>(slow->clients)));
    }
    if (served_rps_ > 0) return std::nullopt;
    return evidence + ": all were held, and none finished a request in the window.";
  }

  Evidence workers() const {
    if (!workers_ || !is_bottleneck(*workers_)) return std::nullopt;
    return fmt::format("{} was limited by its pool of {}: {}", arm_,
                       words::count(workers_->size, "worker"),
                       littles_law(*workers_, workers_->leases_per_s / served_rps_));
  }

  Evidence side_pool() const {
    if (expectation() == nullptr || !expectation()->side_pool) return std::nullopt;
    const Ceiling& ceiling = *expectation()->side_pool;
    if (served_rps_ < saturated_ * ceiling.rps) return std::nullopt;
    return fmt::format("{} was limited by a pool: it served {}, and {} allow {}.", arm_,
                       words::rate(served_rps_), ceiling.cause, words::rate(ceiling.rps));
  }

  Evidence loop() const {
    const auto lag_us = rounds_.mean(loop_lag_us);
    if (lag_us < std::max(2000.0, 0.05 * latency_us_) || lag_us <= wave_us()) return std::nullopt;
    return fmt::format("{} was limited by a blocked event loop: its timers fired {} late{}.", arm_,
                       words::microseconds(*lag_us), cpu_aside());
  }

  /// Closed load on a fixed wait comes in waves. A loop that works through one is late for that
  /// long without being blocked.
  double wave_us() const {
    if (load_.mean_rate || searching_ || !cores_) return 0;
    return *cores_ / usable_cores() * (latency_us_ + load_.think_s * 1e6);
  }

  Evidence load() const {
    if (searching_ || goodput_rps_ <= 0) return std::nullopt;
    if (load_.mean_rate) {
      const auto errors = rounds_.mean([](M m) { return m.traffic.error_rate(); });
      if (goodput_rps_ < 0.9 * *load_.mean_rate || errors > 0.01) return std::nullopt;
      return fmt::format("{} kept up with the {} asked for{}.", arm_, words::rate(*load_.mean_rate),
                         cpu_aside());
    }
    const double least_us = expectation() != nullptr
                                ? expectation()->latency_us
                                : rounds_.mean(&Measurement::least_latency_us).value_or(0);
    const bool near_least = latency_us_ <= 1.15 * least_us;
    if (!near_least && latency_us_ - least_us > 0.01 * load_.think_s * 1e6) return std::nullopt;
    return fmt::format("{} kept up with its {}: replies took {}, {}{}.", arm_,
                       words::count(load_.connections, "connection"),
                       words::microseconds(latency_us_),
                       near_least ? "little more than the least possible"
                                  : "against a think time of " + words::seconds(load_.think_s),
                       cpu_aside());
  }

  std::string unknown() const {
    const double wrong = *rounds_.mean([](M m) {
      return static_cast<double>(m.traffic.wrong_replies()) /
             static_cast<double>(std::max<std::uint64_t>(m.traffic.scheduled, 1));
    });
    if (wrong > 0.01) {
      return fmt::format("{} answered {} of the requests with a wrong status or body{}.", arm_,
                         words::percent(wrong), example_of_wrong_status());
    }
    std::string sentence =
        fmt::format("The measurements show no cause for the figures of {}: ", arm_);
    sentence += cores_ ? "the generator kept up" + cpu_aside()
                       : "the generator kept up, and a URL's own CPU and pools cannot be seen";
    const auto waited = [](M m) {
      return m.generator.waited_for_connection * 10 > m.traffic.scheduled;
    };
    if (!rounds_.mostly(waited)) return sentence + ".";
    return fmt::format("{}. Requests did wait for one of the load's {}.", sentence,
                       words::count(load_.connections, "connection"));
  }

  std::string example_of_wrong_status() const {
    for (const RouteTraffic& route : rounds_.measurements().front()->routes) {
      if (route.sample && route.sample->status >= 300 && route.traffic.wrong_replies() > 0) {
        return fmt::format(": {} got {}", route.name, route.sample->status);
      }
    }
    return "; its log may say why";
  }

  /// Nearly always full, or the place where requests spend half their time, as in a spike.
  bool is_bottleneck(const PoolUse& use) const {
    if (use.leases_per_s <= 0 || served_rps_ <= 0) return false;
    const double wait_us = use.waiting / served_rps_ * 1e6;
    const bool full = use.busy >= saturated_ * static_cast<double>(use.size);
    const bool short_of_rate = goodput_rps_ < 0.9 * load_.mean_rate.value_or(0);
    if (full) return wait_us >= 0.02 * latency_us_ || short_of_rate;
    return uneven_ && wait_us >= 0.5 * latency_us_;
  }

  /// The steps know best: the counters miss the requests that were cancelled after a lease.
  double leases_per_request(const std::string& resource, const PoolUse& use) const {
    if (expectation() == nullptr) return use.leases_per_s / served_rps_;
    const auto found = expectation()->leases.find(resource);
    return found == expectation()->leases.end() ? 0 : found->second;
  }

  /// A request that is cancelled lets go early, which shortens the time that the counters show.
  double least_held_s(const std::string& resource) const {
    const bool is_known = expectation() != nullptr && expectation()->held_s.contains(resource);
    return is_known ? expectation()->held_s.at(resource) : 0;
  }

  std::string littles_law(const PoolUse& use, double leases, double least_s = 0) const {
    const double held_s = std::max(least_s, leases * use.busy / use.leases_per_s);
    const std::string evidence =
        fmt::format("it was {} busy, and requests waited {} for it. By Little's law,",
                    words::percent(std::min(1.0, use.busy / static_cast<double>(use.size))),
                    words::seconds(use.waiting / use.leases_per_s));
    if (load_.peak_rate) {
      return fmt::format("{} {} that each hold it for {} need a size of at least {}.", evidence,
                         words::rate(*load_.peak_rate), words::seconds(held_s),
                         words::whole(std::ceil(*load_.peak_rate * held_s)));
    }
    const std::string rule =
        fmt::format("{} each 1,000 requests/s need {}", evidence, words::number(1000 * held_s));
    if (searching_) return rule + ".";
    const double needed = unhindered_rate().value_or(rate_without_queues(use)) * held_s;
    return fmt::format("{}; serving the {} without a queue would take {}.", rule,
                       words::count(load_.connections, "connection"),
                       words::whole(std::ceil(
                           std::min(needed, connections_ * std::max(1.0, std::round(leases))))));
  }

  /// What closed load would ask for if no request waited for `use` or for a worker.
  double rate_without_queues(const PoolUse& use) const {
    const bool also_workers = workers_ && &use != &*workers_;
    const double waiting = use.waiting + (also_workers ? workers_->waiting : 0);
    return served_rps_ * connections_ / std::max(connections_ - waiting, use.busy);
  }

  /// What closed load would ask for if each request took only its critical path.
  std::optional<double> unhindered_rate() const {
    if (searching_ || expectation() == nullptr) return std::nullopt;
    return connections_ / (expectation()->latency_us / 1e6 + load_.think_s);
  }

  std::optional<PoolUse> mean_use(const PoolOf& pool_of) const {
    const auto mean = [&](auto PoolUse::* member) {
      return rounds_.mean([&](M m) -> std::optional<double> {
        const PoolUse* use = m.counters ? pool_of(*m.counters) : nullptr;
        return use != nullptr ? std::optional(static_cast<double>(use->*member)) : std::nullopt;
      });
    };
    if (!mean(&PoolUse::size)) return std::nullopt;
    return PoolUse{static_cast<std::size_t>(*mean(&PoolUse::size)), *mean(&PoolUse::leases_per_s),
                   *mean(&PoolUse::busy), *mean(&PoolUse::waiting)};
  }

  /// No more than it has threads to run on them.
  double usable_cores() const {
    const Measurement& first = *rounds_.measurements().front();
    std::size_t cores = first.server_host ? first.server_host->cpus : setting_.cpus.server.size();
    if (first.server) cores = std::min<std::size_t>(cores, first.server->peak_threads);
    if (first.counters && !workers_) cores = std::min(cores, first.counters->loops.value_or(cores));
    return static_cast<double>(std::max<std::size_t>(cores, 1));
  }

  bool server_flat_out() const { return cores_ >= flat_out * usable_cores(); }

  std::string cpu_aside() const {
    if (!cores_) return "";
    return fmt::format(", with the server's CPU {} busy", words::percent(*cores_ / usable_cores()));
  }

  const Expectation* expectation() const {
    const auto found = setting_.point.expectations.find(arm_);
    return found == setting_.point.expectations.end() ? nullptr : &found->second;
  }

  const Setting& setting_;
  const LoadPlan& load_;
  const Rounds& rounds_;
  const std::string& arm_;
  double connections_ = static_cast<double>(load_.connections);
  bool searching_ = setting_.scenario.metric == spec::Metric::capacity;
  bool uneven_ = load_.peak_rate > load_.mean_rate.value_or(0) * 1.01;
  /// A search reports the last rate that met the objective, which is short of saturation.
  double saturated_ = searching_ ? 0.75 : 0.85;
  std::optional<double> cores_ = rounds_.mean(&Measurement::cpu_cores);
  double goodput_rps_ = *rounds_.mean(&Measurement::all_goodput_rps);
  double served_rps_ =
      *rounds_.mean([](M m) { return m.counters ? m.counters->served_rps : m.all_goodput_rps(); });
  double latency_us_ = rounds_.mean([](M m) { return m.traffic.mean_us; }).value_or(0);
  double generator_share_ = *rounds_.mean([](M m) { return m.generator.cpu_share; });
  std::optional<PoolUse> workers_ =
      mean_use([](const ServerCounters& c) { return c.workers ? &*c.workers : nullptr; });
};

}  // namespace

Limit limit_of(const Setting& setting, const Rounds& rounds) {
  return Inquiry(setting, rounds).conclude();
}

std::optional<double> loop_lag_us(const Measurement& measurement) {
  return measurement.counters ? measurement.counters->loop_lag_us : std::nullopt;
}

}  // namespace tandem::runner
