#include "tandem/spec/quantiles.hpp"

#include <algorithm>
#include <cmath>

namespace tandem::spec {

Quantiles::Quantiles(const std::map<double, Duration>& given) {
  for (const auto& [share, time] : given) {
    const Piece next{-std::log1p(-share), static_cast<double>(time.count()), 0};
    if (!pieces_.empty()) {
      Piece& last = pieces_.back();
      last.slope = (next.ns - last.ns) / (next.x - last.x);
    }
    pieces_.push_back(next);
  }
  pieces_.pop_back();
  const Piece first = pieces_.front();
  if (first.x == 0) return;
  const double least = std::max(0.0, first.ns - first.slope * first.x);
  pieces_.insert(pieces_.begin(), {0, least, (first.ns - least) / first.x});
}

Duration Quantiles::at(double share) const {
  const double x = -std::log1p(-share);
  const Piece& piece = *std::prev(std::ranges::upper_bound(pieces_, x, {}, &Piece::x));
  const double ns = piece.ns + piece.slope * (x - piece.x);
  return Duration(std::llround(std::min(ns, static_cast<double>(longest_step.count()))));
}

Duration Quantiles::mean() const {
  // A change of slope at x adds that much, on average, to the share e^-x of draws beyond it.
  double ns = pieces_.front().ns;
  double slope = 0;
  for (const Piece& piece : pieces_) {
    ns += (piece.slope - slope) * std::exp(-piece.x);
    slope = piece.slope;
  }
  return Duration(std::llround(std::min(ns, static_cast<double>(longest_step.count()))));
}

}  // namespace tandem::spec
