#pragma once

#include <benchmark/benchmark.h>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tandem/flux/block.hpp"
#include "tandem/flux/operators/reduce.hpp"
#include "tandem/flux/sources/from.hpp"

namespace tandem::bench {

using Number = std::int64_t;

/// 0, 1, 2, ... in memory, where the compiler cannot see them.
using Input = std::span<const Number>;

/// Does the work once, and returns a checksum of the result.
using Work = std::function<Number(Input)>;

/// The checksum for an input of n numbers.
using Expected = Number (*)(Number n);

/// Registers a case that is timed by the wall clock.
void add_timed(const std::string& name, std::function<void(benchmark::State&)> body);

/// Registers a case that times `work` on n numbers, checks every result, and counts the allocations
/// of one more run.
void add_case(const std::string& name, Number n, Work work, Expected expected);

/// The same for each of `sizes`, which ends the name.
void add_case(const std::string& name, const std::vector<Number>& sizes, const Work& work,
              Expected expected);

/// Reports the time and the rate of `items` in each iteration.
void report_items(benchmark::State& state, Number items);

/// Marks the case, and the program's exit status, as failed.
void fail(benchmark::State& state, const char* why);
bool any_case_failed();

/// 0 + 1 + ... + (n - 1).
constexpr Number sum_below(Number n) { return n * (n - 1) / 2; }

/// Runs a pipeline of numbers, and adds them up.
template <class S>
Number total(S source) {
  return *(std::move(source) | flux::reduce(Number{0}, std::plus<>()) | flux::block());
}

void add_operator_cases();
void add_demand_cases();
void add_pipeline_cases();
void add_peer_cases();
void add_scheduler_cases();
void add_thread_cases();

}  // namespace tandem::bench
