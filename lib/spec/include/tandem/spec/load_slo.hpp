#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tandem::spec {

/// One bound of an objective.
struct SloTerm {
  enum class Figure { percentile, mean, errors };

  std::string text;  ///< `p99<50ms`.
  Figure figure = Figure::errors;
  double percent = 0;  ///< Which percentile; `max` is 100.
  double limit = 0;    ///< Nanoseconds, or for `errors` a part of one.
  bool inclusive = false;

  /// A limit of zero is met by zero, so `errors<0%` asks for none.
  bool admits(double value) const {
    return value < limit || value == 0 || (inclusive && value == limit);
  }
};

/// A service level objective: every term must hold. One of them is always on errors.
struct Slo {
  std::vector<SloTerm> terms;

  std::string text() const;
};

/// `p99<50ms,errors<0.1%`; also `p99.9`, `mean`, `max` and `<=`. Without a term on errors, it adds
/// `errors<1%`. Throws UsageError.
Slo parse_slo(std::string_view text);

}  // namespace tandem::spec
