#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "targets.hpp"

namespace tandem::fuzz {
namespace {

std::vector<std::string> seeds_in(const std::string& folder) {
  std::vector<std::string> seeds;
  for (const auto& entry : std::filesystem::directory_iterator(TANDEM_CHECKOUT "/" + folder)) {
    if (!entry.is_regular_file()) continue;
    std::ostringstream content;
    content << std::ifstream(entry.path()).rdbuf();
    seeds.push_back(content.str());
  }
  std::sort(seeds.begin(), seeds.end());
  return seeds;
}

/// A seed with a few bytes changed, cut out, or brought in from another seed.
std::string mutant(const std::vector<std::string>& seeds, std::mt19937& random) {
  const auto below = [&](std::size_t bound) { return random() % bound; };
  std::string input = seeds[below(seeds.size())];
  for (std::size_t edits = 1 + below(3); edits > 0; --edits) {
    const std::string& donor = seeds[below(seeds.size())];
    const std::size_t length = below(4) == 0 ? below(40) : below(3);
    const std::string piece = below(8) == 0 ? std::string(1, static_cast<char>(random()))
                                            : donor.substr(below(donor.size()), length);
    const std::size_t at = below(input.size() + 1);
    input.replace(at, below(3), piece);
  }
  return input;
}

void run_mutants(void (*target)(std::string_view), const std::string& folder, int count) {
  const std::vector<std::string> seeds = seeds_in(folder);
  ASSERT_FALSE(seeds.empty());
  for (const std::string& seed : seeds) ASSERT_NO_THROW(target(seed)) << seed;
  std::mt19937 random(1);
  for (int i = 0; i < count; ++i) {
    const std::string input = mutant(seeds, random);
    ASSERT_NO_THROW(target(input)) << testing::PrintToString(input);
  }
}

TEST(Mutations, OfTheBundledScenarios) { run_mutants(scenario, "scenarios", 600); }
TEST(Mutations, OfUnusualScenarios) { run_mutants(scenario, "tests/fuzz/seeds/scenario", 1000); }
TEST(Mutations, OfHttpMessages) { run_mutants(http_parser, "tests/fuzz/seeds/http_parser", 3000); }
TEST(Mutations, OfRecordings) { run_mutants(recording, "tests/fuzz/seeds/recording", 5000); }
TEST(Mutations, OfTraces) { run_mutants(trace_export, "tests/fuzz/seeds/trace_export", 3000); }
TEST(Mutations, OfRequestTargets) {
  run_mutants(request_target, "tests/fuzz/seeds/request_target", 5000);
}

}  // namespace
}  // namespace tandem::fuzz
