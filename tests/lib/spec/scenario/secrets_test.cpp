#include <cstdlib>

#include "support.hpp"

namespace tandem::spec::scenario_test {
namespace {

TEST(Redactor, KnowsSecretsByTheirForm) {
  const std::pair<std::string, std::string> cases[] = {
      {"Authorization: Bearer abc\r\nHost: a", "Authorization: [redacted]\r\nHost: a"},
      {"set-cookie:a=\"b\"; c=d", "set-cookie:[redacted]"},
      {"curl -H 'Cookie: a=b' -v", "curl -H 'Cookie: [redacted]' -v"},
      {R"({"authorization": "a\"b", "c": 1})", R"({"authorization": "[redacted]", "c": 1})"},
      {"at http://u:p@ss@h:80/a@b now", "at http://u:[redacted]@h:80/a@b now"},
      {"postgres://u:a/b#c@h/db", "postgres://u:[redacted]@h/db"},
  };
  for (const auto& [text, masked] : cases) {
    EXPECT_EQ(Redactor()(text), masked);
    EXPECT_EQ(Redactor()(masked), masked);
  }
  for (const char* plain : {"http://h:80/a@b", "http://[::1]:80/a@b", "http://u@h", "cookies: 2",
                            "Authorization: Bearer ${TOKEN}", "Cookie:", "://"}) {
    EXPECT_EQ(Redactor()(plain), plain);
  }
}

TEST(Redactor, MasksWhatItLearntWhereverItAppears) {
  Redactor redactor;
  redactor.add("");
  redactor.add("42");
  redactor.add("abcdef");
  redactor.add("defghi");
  redactor.learn("Cookie: lang=en; id=0123456789");
  EXPECT_EQ(redactor("42 1420 xabcdefghix en 0123456789"),
            "[redacted] 1420 x[redacted]x en [redacted]");
}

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
