#pragma once

#include <cstdint>

#include "tandem/spec/service.hpp"

namespace tandem::app {

/// One request's chances, as a tree: each step has a fork of its own, so what it draws does not
/// depend on the order in which a model runs the steps.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t request);

  Random fork(std::uint64_t index) const;
  /// The same fork always gives the same answers.
  spec::Duration draw(const spec::Time& time) const;
  bool fails(double share) const;
  /// Uniform over all 64 bits.
  std::uint64_t bits() const { return state_; }

  std::uint64_t request() const { return request_; }

 private:
  /// Uniform in [0, 1).
  double uniform(std::uint64_t purpose) const;

  std::uint64_t state_;
  std::uint64_t request_;
};

}  // namespace tandem::app
