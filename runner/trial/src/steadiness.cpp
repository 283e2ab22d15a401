#include "tandem/runner/steadiness.hpp"

#include <algorithm>
#include <boost/math/statistics/bivariate_statistics.hpp>
#include <cmath>
#include <vector>

namespace tandem::runner {
namespace {

constexpr std::size_t least_samples = 6;
constexpr double least_s = 1.2;
constexpr double least_s_for_few_samples = 10;
// Changes over the second half. A gain counts from the first figure if it stands out of the noise.
constexpr double clear_gain = 0.002;
constexpr double any_gain = 0.05;
constexpr double any_loss = 0.1;
constexpr double t_of_clear_gain = 3;
/// A JVM rests on a plateau while its compiler works off a queue, and then leaps.
constexpr double compiling_share = 0.03;

bool is_moving(std::span<const WarmupSample> samples,
               std::optional<double> WarmupSample::* figure) {
  std::vector<double> times;
  std::vector<double> logarithms;
  for (const WarmupSample& sample : samples) {
    if (!(sample.*figure > 0)) continue;
    times.push_back(sample.t_s);
    logarithms.push_back(std::log(*(sample.*figure)));
  }
  if (times.size() < 2) return false;
  using boost::math::statistics::covariance;
  const double spread = covariance(times, times);
  const double slope = covariance(times, logarithms) / spread;
  const double change = slope * (times.back() - times.front());
  const double explained = slope * slope * spread;
  const double rest = covariance(logarithms, logarithms) - explained;
  const auto freedom = static_cast<double>(times.size()) - 2;
  const bool is_clear =
      freedom >= 2 && explained * freedom > t_of_clear_gain * t_of_clear_gain * rest;
  return change > any_loss || -change > (is_clear ? clear_gain : any_gain);
}

}  // namespace

std::optional<double> MixLatency::after(std::span<const Route> turn) {
  last_us_.resize(turn.size());
  double replies = 0;
  double time = 0;
  double time_before = 0;  // What the same replies took when their routes were last seen.
  for (std::size_t index = 0; index < turn.size(); ++index) {
    const Route& route = turn[index];
    if (route.replies == 0) continue;
    replies += route.replies;
    time += route.replies * route.mean_us;
    time_before += route.replies * (last_us_[index] > 0 ? last_us_[index] : route.mean_us);
    last_us_[index] = route.mean_us;
  }
  if (time <= 0) return std::nullopt;
  latency_us_ = latency_us_ ? *latency_us_ * time / time_before : time / replies;
  return latency_us_;
}

bool is_steady(std::span<const WarmupSample> samples) {
  if (samples.size() < 2) return false;
  const WarmupSample& last = samples.back();
  if (last.t_s < (samples.size() < least_samples ? least_s_for_few_samples : least_s)) return false;
  const auto latest = samples.last(std::max<std::size_t>(2, (samples.size() + 2) / 2));
  const WarmupSample& lately = latest[(latest.size() - 1) / 2];
  return last.compiling_s - lately.compiling_s < compiling_share * (last.t_s - lately.t_s) &&
         !is_moving(latest, &WarmupSample::latency_us) &&
         !is_moving(latest, &WarmupSample::cpu_us_per_request);
}

}  // namespace tandem::runner
