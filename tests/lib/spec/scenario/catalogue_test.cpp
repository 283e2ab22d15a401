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
      scenarios.push_back(read_scenario(checkout / "scenarios" / (member + ".toml")));
    }
  }
  return scenarios;
}

TEST(Catalogue, EveryScenarioAsksAQuestionAndIsInTheManual) {
  const std::string manual = content_of(checkout / "docs/scenarios.md");
  const std::vector<Scenario> all = suite("all");
  ASSERT_GE(all.size(), 23U);
  for (const Scenario& scenario : all) {
    EXPECT_THAT(manual, HasSubstr("| `" + scenario.name + "` | " + scenario.question + " | " +
                                  std::string(name_of(scenario.metric))));
    EXPECT_TRUE(scenario.question.ends_with('?')) << scenario.name;
    EXPECT_GE(scenario.rounds, 3U) << scenario.name;
    EXPECT_GE(scenario.points[0].arms.size(), 2U) << scenario.name;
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

TEST(Catalogue, EveryExampleInTheManualIsReadAndReadsAgainWhenResolved) {
  for (const char* page : {"docs/scenarios.md", "docs/modelling.md"}) {
    const std::string manual = content_of(checkout / page);
    const std::string opening = "```toml\n";
    ASSERT_THAT(manual, HasSubstr(opening));
    for (auto at = manual.find(opening); at != manual.npos; at = manual.find(opening, at)) {
      at += opening.size();
      const Scenario example = parsed(manual.substr(at, manual.find("```", at) - at));
      EXPECT_EQ(parsed(example.resolved).resolved, example.resolved);
    }
  }
}

TEST(Catalogue, TwoFilesCannotShareAName) {
  EXPECT_EQ(find_scenarios(Words{"a/x.toml", "a/x.toml", "y.toml"}).size(), 2U);
  EXPECT_THAT(refusal_of([] { find_scenarios(Words{"a/x.toml", "b/x.toml"}); }),
              HasSubstr("would share a name"));
}

}  // namespace
}  // namespace tandem::spec::scenario_test
