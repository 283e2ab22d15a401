#include "support.hpp"

namespace tandem::spec::scenario_test {
namespace {

TEST(DatabaseInScenario, AQueryIsATimeOrSql) {
  const ServerSpec server = served(R"(
[[route]]
path = "/a"
steps = [{ query = "2ms", spread = "exponential" },
         { query = " SELECT $1, $2", params = [7, "id-{random:1..9}"], fail = "1%" }])");
  EXPECT_EQ(step_at<step::Query>(server, 0).time.mean, 2ms);
  EXPECT_EQ(step_at<step::Query>(server, 0).sql, "");
  const auto& own = step_at<step::Query>(server, 1);
  EXPECT_EQ(own.sql, "SELECT $1, $2");
  EXPECT_EQ(own.params.at(0).at(0).literal, "7");
  EXPECT_TRUE(own.params.at(1).at(0).variable.has_value());
}

TEST(DatabaseInScenario, IsNeededOnlyWhereSomethingUsesIt) {
  const auto needs = [](const std::string& text) { return parsed(text).points[0].database; };
  EXPECT_FALSE(needs(any_route));
  EXPECT_TRUE(needs("[database]" + any_route));
  EXPECT_TRUE(needs("[[route]]\npath = '/queries?queries=2'"));
  EXPECT_TRUE(needs("[[route]]\npath = '/a'\nsteps = [{ parallel = [[{ query = '1ms' }]] }]"));
  EXPECT_FALSE(needs("[[route]]\npath = '/db'\nsteps = [{ wait = '1ms' }]"));
  EXPECT_FALSE(needs("[arm.a]\nurl = 'http://127.0.0.1:1'\n[[route]]\npath = '/db'"));
}

TEST(DatabaseInScenario, MistakesNameTheirCause) {
  EXPECT_THAT(refusal("[database]\nurl = 'postgresql://a:b@c'" + any_route),
              HasSubstr("TANDEM_DATABASE"));
  EXPECT_THAT(refusal("[database]\nsetup = 'a.sql'" + any_route), HasSubstr("no file /mine/a.sql"));
  EXPECT_THAT(refusal("[database]\nrestart_at = '5s'" + any_route), HasSubstr("must be inside"));
}

}  // namespace
}  // namespace tandem::spec::scenario_test
