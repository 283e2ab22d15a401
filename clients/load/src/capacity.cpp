#include "capacity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "clock.hpp"

namespace tandem::load {
namespace {

/// A short window can meet a lax objective while the backlog grows without end. So the replies
/// must also keep up, short of those that a steady flow has under way and the warm-up did not make
/// up for. That quota is capped, since a backlog raises the latency that it is reckoned from.
bool keeps_up(const spec::LoadSpec& spec, const Result& result) {
  const auto ok = static_cast<double>(result.requests.ok);
  const double window = in_seconds(result.duration);
  const double lag =
      std::clamp(in_seconds(result.latency.mean() - spec.warmup) / window, 0.0, 0.05);
  const double under_way =
      ok * (lag + in_seconds(std::min(result.latency.mean(), spec.warmup)) / window);
  const double chance = spec.arrival == spec::Arrival::poisson ? 3 * std::sqrt(2 * under_way) : 0;
  return static_cast<double>(result.ok_in_window) >= ok * (0.985 - lag) - chance - 1;
}

class CapacitySearch {
 public:
  CapacitySearch(const spec::LoadSpec& spec, const Control& control, const RunOnce& run_once)
      : spec_(spec), control_(control), run_once_(run_once) {
    spec_.duration = spec::window_of(spec);
    spec_.find_capacity = false;
  }

  Result run() {
    // Fewer requests than this in a window say nothing.
    const double least = 5 / in_seconds(*spec_.duration);
    const Result probe = run_closed();
    if (probe.quickest) spec_.warmup = std::max(spec_.warmup, 3 * *probe.quickest);
    // Half of what it got is near the mark, and unlikely to swamp the server.
    double rate = spec_.rate.value_or(std::max(probe.goodput_rps / 2, least));
    do {
      try_rate(rate);
      if (missed_at_ == 0) {
        rate *= 2;
      } else if (capacity_.rps == 0) {
        rate /= 4;
      } else {
        rate = std::sqrt(capacity_.rps * missed_at_);
      }
    } while (!control_.stopped() && !settled() && (capacity_.rps > 0 || rate >= least));
    return conclude();
  }

 private:
  bool settled() const { return missed_at_ > 0 && missed_at_ < capacity_.rps * 1.03; }

  /// A little closed load, which tells the scale of the server's rate and latency.
  Result run_closed() const {
    spec::LoadSpec closed = spec_;
    closed.rate.reset();
    closed.connections = std::min<std::size_t>(spec_.connections.value_or(16), 16);
    closed.arrival = spec::Arrival::uniform;
    closed.duration = std::min<Duration>(*spec_.duration, std::chrono::seconds(1));
    return run_once_(closed);
  }

  void try_rate(double rate) {
    spec_.rate = rate;
    Result result = run_once_(spec_);
    if (result.interrupted) {
      if (capacity_.steps.empty()) kept_ = std::move(result);
      return;
    }
    const bool met = result.valid && result.slo->met && keeps_up(spec_, result);
    capacity_.steps.push_back({rate, result.goodput_rps, result.latency.percentile(99),
                               result.requests.error_rate(), met});
    if (control_.on_capacity_step) control_.on_capacity_step(capacity_.steps.back());
    if (met) {
      capacity_.rps = rate;
    } else {
      missed_at_ = rate;
      missed_through_ = result.generator.limit;
    }
    if (met || capacity_.rps == 0) kept_ = std::move(result);
  }

  Result conclude() {
    kept_.interrupted = control_.stopped();
    const bool found = capacity_.rps > 0;
    capacity_.lower_bound = found && (kept_.interrupted || missed_through_ != Limit::none);
    if (kept_.interrupted) {
      kept_.problems.emplace_back("The search was interrupted, so the capacity may be higher.");
    } else if (!found) {
      kept_.problems.push_back(
          fmt::format("No rate met the objective, down to {:.3g} requests a second.", missed_at_));
    } else if (capacity_.lower_bound) {
      kept_.generator.limit = missed_through_;
      kept_.problems.push_back(
          fmt::format("At {:.0f} requests a second the generator gave out ({}), so the server's "
                      "capacity may be higher: give it more --threads and CPUs of its own.",
                      missed_at_, name_of(missed_through_)));
    }
    kept_.capacity = std::move(capacity_);
    return std::move(kept_);
  }

  spec::LoadSpec spec_;
  const Control& control_;
  const RunOnce& run_once_;
  Capacity capacity_;
  double missed_at_ = 0;  ///< The lowest rate that missed; 0 while none has.
  Limit missed_through_ = Limit::none;
  Result kept_;
};

}  // namespace

Result find_capacity(const spec::LoadSpec& spec, const Control& control, const RunOnce& run_once) {
  return CapacitySearch(spec, control, run_once).run();
}

}  // namespace tandem::load
