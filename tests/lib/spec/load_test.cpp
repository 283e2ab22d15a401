#include "tandem/spec/load.hpp"

#include <gtest/gtest.h>

#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::spec {
namespace {

using namespace std::chrono_literals;

LoadSpec load_from(const std::vector<std::string>& arguments) {
  LoadSpec spec;
  parse_command_line({.name = "load", .options = load_options(spec)}, arguments);
  validate(spec);
  return spec;
}

TEST(LoadOptions, DefaultsFollowTheKindOfLoad) {
  EXPECT_EQ(connections_of(load_from({})), 10U);
  EXPECT_EQ(connections_of(load_from({"-R5k"})), 10'000U);
  EXPECT_EQ(window_of(load_from({})), 10s);
  EXPECT_EQ(window_of(load_from({"-n5"})), std::nullopt);
}

TEST(LoadOptions, StagesSetTheWindow) {
  const LoadSpec spec = load_from({"--stages", "2s:1k, 500 ms: 0..1.5k"});
  EXPECT_EQ(window_of(spec), 2500ms);
  EXPECT_EQ(spec.stages.at(0).to, 1000);
  EXPECT_EQ(spec.stages.at(1).from, 0);
  EXPECT_EQ(spec.stages.at(1).to, 1500);
}

TEST(LoadOptions, RoutesInheritWhatTheyDoNotSay) {
  const auto requests = requests_of(load_from({"-H", "A: b", "--body", "x", "--route", "2.5 GET /a",
                                               "--route", "/b", "--route", "put /c y /z"}));
  ASSERT_EQ(requests.size(), 3U);
  EXPECT_EQ(requests[0].weight, 2.5);
  EXPECT_FALSE(requests[0].body);
  EXPECT_EQ(requests[1].name, "POST /b");
  EXPECT_EQ(requests[1].headers.at(0).value, "b");
  EXPECT_EQ(requests[2].name, "PUT /c");
  EXPECT_EQ(requests[2].body->bytes(), "y /z");
}

TEST(LoadOptions, ContradictionsAndNonsenseAreRefused) {
  const std::vector<std::vector<std::string>> wrong = {{"-d0"},
                                                       {"-c0"},
                                                       {"-R0"},
                                                       {"--timeout", "0"},
                                                       {"-R5", "--think", "1s"},
                                                       {"--arrival", "poisson"},
                                                       {"--stages", "1s"},
                                                       {"--stages", "1s:5", "-d1"},
                                                       {"--stages", "1s:0"},
                                                       {"--find-capacity"},
                                                       {"--pipeline", "2", "--no-keepalive"},
                                                       {"--slow-clients", "1"},
                                                       {"--route", "a"},
                                                       {"--route", "0 /a"},
                                                       {"-H", "no colon"},
                                                       {"-m", "A B"},
                                                       {"--expect-status", "20"},
                                                       {"--body", "{random}"},
                                                       {"--slo", "p99<50"},
                                                       {"--slo", "p999<1s"},
                                                       {"--slo", "p99>1s"},
                                                       {"--slo", ""},
                                                       {"--interval", "1ms", "-d1h"}};
  for (const auto& arguments : wrong) {
    EXPECT_THROW(load_from(arguments), UsageError) << testing::PrintToString(arguments);
  }
}

TEST(Slo, HasATermOnErrorsUnlessGiven) {
  EXPECT_EQ(parse_slo("P99.9 <= 50ms").text(), "p99.9<=50ms,errors<1%");
  const Slo slo = parse_slo("max<1s, errors<0%");
  ASSERT_EQ(slo.terms.size(), 2U);
  EXPECT_FALSE(slo.terms[0].admits(1e9));
  EXPECT_TRUE(slo.terms[1].admits(0));
  EXPECT_FALSE(slo.terms[1].admits(1e-9));
}

TEST(Variables, OtherBracesAreText) {
  const auto parts = split_variables(R"({"a":{seq:5..1k},"seq":{}}{)");
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_EQ(parts[0].literal, R"({"a":)");
  EXPECT_EQ(parts[0].variable->most, 1000U);
  EXPECT_EQ(parts[1].literal, R"(,"seq":{}}{)");
}

}  // namespace
}  // namespace tandem::spec
