#include <benchmark/benchmark.h>
#include <string>
#include <vector>

#include "measure.hpp"

int main(int argc, char** argv) {
  // Google Benchmark's half second a case would make the whole run take minutes. A later flag wins.
  std::string min_time = "--benchmark_min_time=0.1";
  std::vector<char*> arguments(argv, argv + argc);
  arguments.insert(arguments.begin() + 1, min_time.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;

  using namespace tandem::bench;
  add_operator_cases();
  add_demand_cases();
  add_pipeline_cases();
  add_peer_cases();
  add_scheduler_cases();
  add_thread_cases();

  const std::size_t cases = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  if (cases == 0) return 2;
  return any_case_failed() ? 1 : 0;
}
