#pragma once

#include <gtest/gtest.h>
#include <chrono>
#include <string>
#include <vector>

#include "catalogue.hpp"
#include "tandem/flux/all.hpp"
#include "tandem/flux/testing/step_verifier.hpp"

namespace tandem::flux::test {

using namespace std::chrono_literals;
using Log = std::vector<std::string>;

template <class S>
auto items_of(S source) {
  return *(std::move(source) | collect_list() | block());
}

inline Items naturals(int count) {
  return range(0, count) | map([](int x) { return Counted(x); });
}

inline Items silent() { return never<Counted>(); }
inline Items failing() { return then_failing({}); }

}  // namespace tandem::flux::test
