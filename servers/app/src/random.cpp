#include "tandem/app/random.hpp"

namespace tandem::app {
namespace {

std::uint64_t mix(std::uint64_t state, std::uint64_t salt) {
  // The finaliser of SplitMix64: inputs that are close give outputs that are unrelated.
  state += (salt + 1) * 0x9e3779b97f4a7c15;
  state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
  state = (state ^ (state >> 27)) * 0x94d049bb133111eb;
  return state ^ (state >> 31);
}

}  // namespace

Random::Random(std::uint64_t seed, std::uint64_t request)
    : state_(mix(mix(seed, 0), request)), request_(request) {}

Random Random::fork(std::uint64_t index) const {
  Random forked = *this;
  forked.state_ = mix(state_, index);
  return forked;
}

double Random::uniform(std::uint64_t purpose) const {
  return static_cast<double>(mix(~state_, purpose) >> 11) * 0x1p-53;
}

spec::Duration Random::draw(const spec::Time& time) const {
  return time.at(uniform(0), uniform(1));
}

bool Random::fails(double share) const { return share > 0 && uniform(2) < share; }

}  // namespace tandem::app
