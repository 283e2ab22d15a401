#pragma once

#include <map>
#include <vector>

#include "tandem/spec/units.hpp"

namespace tandem::spec {

inline constexpr Duration longest_step = std::chrono::hours(1);

/// A distribution of times that passes through given quantiles. The time is piecewise linear in
/// x = -ln(1 - share), so each piece is part of an exponential distribution. The last piece goes on
/// as the tail. The first goes back to share 0, or is bent so that it starts at time 0.
class Quantiles {
 public:
  struct Piece {
    double x;
    double ns;
    double slope;
  };

  /// At least two, by their share in [0, 1). The times must not fall.
  explicit Quantiles(const std::map<double, Duration>& given);

  /// The inverse of the distribution function, for a share in [0, 1). At most `longest_step`.
  Duration at(double share) const;
  Duration mean() const;
  const std::vector<Piece>& pieces() const { return pieces_; }

 private:
  std::vector<Piece> pieces_;  ///< The first starts at x = 0.
};

}  // namespace tandem::spec
