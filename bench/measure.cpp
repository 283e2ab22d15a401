#include "measure.hpp"

#include <numeric>

#include "allocations.hpp"

namespace tandem::bench {
namespace {

bool a_case_failed = false;

void measure(benchmark::State& state, Number n, const Work& work, Expected expected) {
  std::vector<Number> numbers(static_cast<std::size_t>(n));
  std::iota(numbers.begin(), numbers.end(), 0);
  const Number checksum = expected(n);
  for ([[maybe_unused]] auto iteration : state) {
    Input input = numbers;
    benchmark::DoNotOptimize(input);
    if (work(input) != checksum) {
      fail(state, "the result is wrong");
      break;
    }
  }
  report_items(state, n);
  const Allocations allocations = count_allocations([&] { work(numbers); });
  state.counters["allocations"] = static_cast<double>(allocations.count);
}

}  // namespace

void fail(benchmark::State& state, const char* why) {
  a_case_failed = true;
  state.SkipWithError(why);
}

bool any_case_failed() { return a_case_failed; }

void report_items(benchmark::State& state, Number items) {
  using benchmark::Counter;
  state.SetItemsProcessed(state.iterations() * items);
  state.counters["time_per_item"] =
      Counter(static_cast<double>(items), Counter::kIsIterationInvariantRate | Counter::kInvert);
}

void add_timed(const std::string& name, std::function<void(benchmark::State&)> body) {
  benchmark::RegisterBenchmark(name.c_str(), std::move(body))->UseRealTime();
}

void add_case(const std::string& name, Number n, Work work, Expected expected) {
  add_timed(name, [n, work = std::move(work), expected](benchmark::State& state) {
    measure(state, n, work, expected);
  });
}

void add_case(const std::string& name, const std::vector<Number>& sizes, const Work& work,
              Expected expected) {
  for (const Number n : sizes) add_case(name + "/" + std::to_string(n), n, work, expected);
}

}  // namespace tandem::bench
