#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "measure.hpp"
#include "tandem/spec/command_line.hpp"

namespace {

void print_help() {
  std::puts("Times Flux's operators and schedulers. Its options are Google Benchmark's.\n");
  benchmark::PrintDefaultHelp();
  tandem::spec::print_examples(
      "tandem-bench --benchmark_list_tests\n"
      "tandem-bench --benchmark_filter=^operator/map/ --benchmark_out=map.json");
}

/// True after printing the help or the version.
bool answers_itself(std::string_view argument) {
  if (argument == "--version") {
    tandem::spec::print_version();
  } else if (argument == "--help" || argument == "-h") {
    print_help();
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (std::any_of(argv + 1, argv + argc, answers_itself)) return 0;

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
