#include "tandem/spec/catalogue.hpp"

#include "support.hpp"

namespace tandem::spec::scenario_test {
namespace {

std::vector<Scenario> suite(const std::string& name) {
  const std::vector<Suite> suites = list_suites(checkout / "scenarios");
  std::vector<Scenario> scenarios;
  for (const Suite& suite : suites) {
    if (suite.name != name) continue;
    for (const std::string& member : suite.scenarios) {
      scenarios.push_back(read_scenario(checkout / "scenarios" / (member + ".toml"), registry));
    }
  }
  return scenarios;
}

TEST(Catalogue, EveryScenarioAsksAQuestionAndReadsAgainWhenResolved) {
  const std::vector<Scenario> all = suite("all");
  ASSERT_GE(all.size(), 23U);
  for (const Scenario& scenario : all) {
    EXPECT_TRUE(scenario.question.ends_with('?')) << scenario.name;
    EXPECT_GE(scenario.rounds, 3U) << scenario.name;
    EXPECT_GE(scenario.points[0].arms.size(), 2U) << scenario.name;
    EXPECT_THAT(scenario.resolved, Not(HasSubstr(std::string(Redactor::mask))));
    EXPECT_EQ(parsed(scenario.resolved).resolved, scenario.resolved);
  }
}

TEST(Catalogue, TheSuitesKeepToTheirTimes) {
  for (const auto& [name, most] : {std::pair("quick", 150s), std::pair("standard", 900s)}) {
    Duration total{};
    for (const Scenario& scenario : suite(name)) total += expected_time(scenario).value();
    EXPECT_GT(total, most / 2) << name;
    EXPECT_LE(total, most) << name;
  }
}

TEST(Catalogue, TwoFilesCannotShareAName) {
  EXPECT_EQ(find_scenarios(Words{"a/x.toml", "a/x.toml", "y.toml"}).size(), 2U);
  EXPECT_THAT(refusal_of([] { find_scenarios(Words{"a/x.toml", "b/x.toml"}); }),
              HasSubstr("would share a name"));
}

}  // namespace
}  // namespace tandem::spec::scenario_test
