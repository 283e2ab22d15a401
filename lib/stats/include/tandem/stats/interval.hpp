#pragma once

#include <cstddef>
#include <span>

namespace tandem::stats {

/// A centre with its confidence interval. One value gives no interval: the ends are infinite.
struct Interval {
  double mean = 0;
  double low = 0;
  double high = 0;

  bool contains(double value) const { return low <= value && value <= high; }
};

/// All that a t interval needs to know of a sample.
struct Summary {
  std::size_t count = 0;
  double mean = 0;
  double deviation = 0;  ///< The sample's standard deviation; 0 for a single value.
};

/// `values` must not be empty.
Summary summarise(std::span<const double> values);
/// Of the logarithms of `values`, which must be positive.
Summary summarise_logarithms(std::span<const double> values);

/// The two-sided 95% t interval of the mean. It is widened (Bonferroni) so that `comparisons` such
/// intervals all hold at once with that probability.
Interval mean_interval(const Summary& summary, std::size_t comparisons = 1);
/// The same for a geometric mean, from `summarise_logarithms`.
Interval geometric_interval(const Summary& logarithms, std::size_t comparisons = 1);

}  // namespace tandem::stats
