#include <cstdlib>

#include "support.hpp"

namespace tandem::spec::scenario_test {
namespace {

TEST(BackendsInScenario, AnUnknownOneIsRefused) {
  EXPECT_THAT(refusal("server.binder = 'pigeon'" + any_route),
              HasSubstr("is not one of in-process, rabbitmq, http"));
  EXPECT_THAT(refusal("database.kind = 'paper'" + any_route),
              HasSubstr("is not one of postgresql"));
}

TEST(BackendsInScenario, TheFirstOnesAreTheDefaults) {
  const Point point = parsed("[database]" + any_route).points.at(0);
  EXPECT_EQ(point.database->kind, "postgresql");
  EXPECT_EQ(point.arms.at(0).server.database_kind, "postgresql");
  EXPECT_EQ(point.arms.at(0).server.binder, "in-process");
}

TEST(BackendsInScenario, ANewOneNeedsOnlyToBeRegistered) {
  BackendRegistry more = registry;
  more.databases.push_back({"paper", "Paper", {}, [](Redactor& to) { to.add("k3yOfTheSafe"); }});
  more.binders.push_back({"pigeon", "TANDEM_TEST_LOFT"});
  ::setenv("TANDEM_TEST_LOFT", "loft://me:k3yOfTheLoft@127.0.0.1", 1);
  const Scenario scenario = parse_scenario(R"(
database.kind = "paper"
arm.a = { model = "reactive", binder = "pigeon", kill_consumer = "1s" }
binding.b = { input = "c", steps = [] })" + any_route,
                                           "a.toml", more);
  EXPECT_EQ(scenario.redactor("k3yOfTheSafe k3yOfTheLoft"), "[redacted] [redacted]");
  EXPECT_THAT(scenario.inputs, HasSubstr("TANDEM_TEST_LOFT="));

  const Arm& arm = scenario.points.at(0).arms.at(0);
  EXPECT_EQ(arm.server.database_kind, "paper");
  ServerSpec server = more.default_server();
  read_server_scenario(TemporaryFile(arm.server_file).path, more, server);
  EXPECT_EQ(server.database_kind, "paper");
  EXPECT_EQ(server.binder, "pigeon");
}

}  // namespace
}  // namespace tandem::spec::scenario_test
