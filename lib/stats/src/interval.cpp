#include "tandem/stats/interval.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace tandem::stats {
namespace {

constexpr double miss_probability = 0.05;

double t_with_upper_tail(double tail, std::size_t freedom) {
  namespace policies = boost::math::policies;
  using Policy = policies::policy<policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, Policy> t(static_cast<double>(freedom));
  return quantile(complement(t, tail));
}

}  // namespace

Summary summarise(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {values.size(), mean, count > 1 ? std::sqrt(squares / (count - 1)) : 0};
}

Summary summarise_logarithms(std::span<const double> values) {
  std::vector<double> logarithms(values.size());
  std::ranges::transform(values, logarithms.begin(), [](double value) { return std::log(value); });
  return summarise(logarithms);
}

Interval mean_interval(const Summary& summary, std::size_t comparisons) {
  double reach = std::numeric_limits<double>::infinity();
  if (summary.count > 1) {
    const double tail = miss_probability / 2 / static_cast<double>(comparisons);
    const double error = summary.deviation / std::sqrt(static_cast<double>(summary.count));
    reach = t_with_upper_tail(tail, summary.count - 1) * error;
  }
  return {summary.mean, summary.mean - reach, summary.mean + reach};
}

Interval geometric_interval(const Summary& logarithms, std::size_t comparisons) {
  const Interval interval = mean_interval(logarithms, comparisons);
  return {std::exp(interval.mean), std::exp(interval.low), std::exp(interval.high)};
}

}  // namespace tandem::stats
