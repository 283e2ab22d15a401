#include <cstdlib>

#include "support.hpp"

namespace tandem::spec::scenario_test {
namespace {

TEST(ScenarioSecrets, ReachTheRequestsAndNothingThatIsShown) {
  ::setenv("TANDEM_TEST_KEY", "hush-env", 1);
  const Scenario scenario = parsed(R"(
    title = "Authorization: with ${TANDEM_TEST_KEY}"
    arm.a.url = "http://u:hush-url@127.0.0.1:9"
    arm.b.command = "./b {port} -H 'Cookie: hush-command'"
    auth = { rules = [], users = { name = "u", password = "hush-user" } }
    load.header = ["Cookie: id=hush-cookie"]
    sweep."route.1.headers.Authorization" = ["Bearer hush-swept", "Bearer ${TANDEM_TEST_KEY}"]
    [[route]]
    path = "/a?key=${TANDEM_TEST_KEY}"
    headers.authorization = "Basic hush-header")",
                                   {"--set", "route.1.headers.Proxy-Authorization=hush-set"});
  const RequestSpec request = requests_of(scenario.points.at(1).load).at(0);
  EXPECT_EQ(request.path, "/a?key=hush-env");
  EXPECT_EQ(request.headers.back().value, "Bearer hush-env");
  EXPECT_EQ(scenario.title, "Authorization: with ${TANDEM_TEST_KEY}");
  EXPECT_THAT(scenario.resolved, HasSubstr("\"Bearer ${TANDEM_TEST_KEY}\""));
  const std::string log =
      "hush-env hush-url hush-command hush-user hush-cookie hush-swept hush-set";
  for (const std::string& shown : {scenario.resolved, request.name, scenario.redactor(log),
                                   std::get<std::string>(scenario.points[0].params[0].value)}) {
    EXPECT_THAT(shown, Not(HasSubstr("hush")));
  }
}

TEST(ScenarioSecrets, StayOutOfMessages) {
  ::setenv("TANDEM_TEST_KEY", "hush-env", 1);
  EXPECT_THAT(refusal("load.rate = '${TANDEM_TEST_KEY}'" + any_route), HasSubstr("[redacted]"));
  EXPECT_THAT(refusal("load.rate = '${TANDEM_UNSET}'" + any_route),
              HasSubstr(":1: rate: the environment variable TANDEM_UNSET is not set"));
}

TEST(ScenarioSecrets, StayOutOfEveryKindOfMistake) {
  for (const std::string text :
       {"load.route = 'orders?token=hushhush'", "load.header = 'Bearer hushhush'",
        "load.duration = 'password=hushhush'", "load.body = trhushhush",
        "load.body = 1.2e+hushhush", "load = { header = 'X-Key: hushhush', rate = 'hushhush' }",
        "load = { rate = 'hushhush', header = 'X-Key: hushhush' }",
        "load.body = 73737373737373737373737373"}) {
    const std::string message = refusal(text + any_route);
    EXPECT_THAT(message, HasSubstr("a.toml:1: "));
    EXPECT_THAT(message, Not(testing::ContainsRegex("hush|'trh|7373")));
  }
}

TEST(ScenarioSecrets, AreNotReplacedByTheMaskWhenASavedScenarioIsRun) {
  for (const std::string text :
       {"load.header = 'X-Api-Key: abc'", "load.body = 'a=hunter2'",
        "arm.a.command = './a {port} hunter2'", "sweep.load.body = ['hunter1', 'hunter2']",
        "auth = { rules = [], users = { name = 'u', password = 1234 } }"}) {
    EXPECT_THAT(refusal(parsed(text + any_route).resolved), HasSubstr("put the value back"))
        << text;
  }
  const std::string saved = parsed("load.body = 'hunter2'" + any_route).resolved;
  EXPECT_EQ(parsed(saved, {"--set", "load.body=b"}).points[0].load.request.body->bytes(), "b");
}

TEST(ScenarioSecrets, LeaveRoutesAndSweptValuesApart) {
  const Scenario scenario = parsed(R"(
    sweep."load.header" = ["X-Key: one", "X-Key: two", "Accept: text/html"]
    route = [{ path = "/a?token=one" }, { path = "/a?token=two" }, { path = "/a?page=2" }])");
  Words names;
  for (const RequestSpec& request : requests_of(scenario.points[0].load)) {
    names.push_back(request.name);
  }
  for (const Point& point : scenario.points) {
    names.push_back(std::get<std::string>(point.params[0].value));
  }
  EXPECT_EQ(names,
            (Words{"GET /a?token=[redacted] #1", "GET /a?token=[redacted] #2", "GET /a?page=2",
                   "X-Key: [redacted] #1", "X-Key: [redacted] #2", "Accept: text/html"}));
}

TEST(ScenarioSecrets, DoNotIncludeASmallNumberInAVariable) {
  ::setenv("TANDEM_TEST_RATE", "50", 1);
  const Scenario scenario =
      parsed("load.rate = '${TANDEM_TEST_RATE}'\n[[route]]\npath='/delay/50'");
  EXPECT_EQ(scenario.redactor("50 in 50.3 ms"), "50 in 50.3 ms");
  EXPECT_THAT(scenario.resolved, HasSubstr("/delay/50"));
}

TEST(ScenarioSecrets, AreLearntFromABodyFileAndFromTheShellsVariables) {
  ::setenv("TANDEM_TEST_KEY", "hush-env", 1);
  const TemporaryFile file(R"({"password": "hush-file"})");
  const Scenario scenario = parsed("arm.a.command = './a {port} $TANDEM_TEST_KEY'" + any_route,
                                   {"--set", "load.body_file=" + file.path.string()});
  EXPECT_EQ(scenario.redactor("hush-file, hush-env"), "[redacted], [redacted]");
  EXPECT_EQ(scenario.points[0].arms[0].target, "./a {port} $TANDEM_TEST_KEY");
}

TEST(ScenarioSecrets, AreLeftForTheShellToPutIntoACommand) {
  ::setenv("TANDEM_TEST_KEY", "x'; exit 1; '$(false)", 1);
  const Scenario scenario =
      parsed(R"(arm.a.command = """test '<${TANDEM_TEST_KEY}>' = "<$TANDEM_TEST_KEY>" && )"
             R"(test "'${TANDEM_TEST_KEY}" = "'$TANDEM_TEST_KEY" # {port}""")" +
             any_route);
  EXPECT_EQ(std::system(scenario.points[0].arms[0].command.c_str()), 0);
}

}  // namespace
}  // namespace tandem::spec::scenario_test
