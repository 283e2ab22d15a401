#include "support.hpp"

namespace tandem::spec::scenario_test {
namespace {

TEST(ScenarioReading, APathAloneGetsTheDefaults) {
  const Scenario scenario = parsed(any_route);
  EXPECT_EQ(scenario.name, "a");
  EXPECT_EQ(scenario.title, "a");
  EXPECT_EQ(scenario.folder, "/mine");
  EXPECT_EQ(scenario.metric, "goodput");
  ASSERT_EQ(scenario.points.size(), 1U);
  const Point& point = scenario.points[0];
  EXPECT_EQ(point.arms.at(0).server.model, Model::blocking);
  EXPECT_EQ(point.arms.at(1).server.model, Model::reactive);
  EXPECT_FALSE(point.needs_upstream);
  EXPECT_EQ(scenario.rounds, std::nullopt);
  EXPECT_TRUE(scenario.points.at(0).auto_window);
}

TEST(ScenarioReading, ArmsAreModelsCommandsOrUrls) {
  const Scenario scenario = parsed(R"(
    arms = ["threads", "big", "mine", "there"]
    rounds = 3
    server = { pool = 7, idle_timeout = "3s", model = "fibers" }
    [arm]
    big = { model = "blocking", pool = "2k" }
    mine = { command = "./mine {port}", ready = "/up", keep_running = true, warmup = "21s" }
    there = { url = "HTTP://127.0.0.1:9/api/" })" +
                                   any_route);
  const std::vector<Arm>& arms = scenario.points[0].arms;
  EXPECT_EQ(arms[0].server.model, Model::threads);
  EXPECT_EQ(arms[0].server.pool, 7U);
  EXPECT_EQ(arms[1].server.pool, 2000U);
  EXPECT_EQ(arms[1].server.idle_timeout, 3s);
  EXPECT_EQ(arms[2].kind, Arm::Kind::command);
  EXPECT_EQ(arms[2].command, "./mine {port}");
  EXPECT_EQ(arms[2].ready, "/up");
  EXPECT_EQ(arms[3].kind, Arm::Kind::url);
  EXPECT_EQ(arms[3].url, "http://127.0.0.1:9/api");
  EXPECT_EQ(expected_time(scenario), 3 * 4 * 3s + 20s);
}

TEST(ScenarioReading, EveryStepReachesTheServerThroughItsFile) {
  const Point point = parsed(R"(
    arms = ["fibers"]
    server = { pool = 9, files = "www" }
    resource = { cache = { size = 3 }, db = { size = 20 } }
    auth = { lookup = "2ms", rules = { path = "/a/**", role = "r" }, users = [
      { name = "u", password = "p\"\n$${w}", roles = "r" }] }
    [[route]]
    path = "/a/{id}/{random:1..9}?q=1"
    body = "{}"
    steps = [
      { cpu = "200us", spread = "exponential" },
      { wait = "1ms", slow = "1s", slow_share = "1%", fail = 0.00001 },
      { block = "5ms", offload = true },
      { use = "db", time = "2ms" },
      { call = "5ms", timeout = "9ms", retries = 2, fallback = true, poll = "1ms", done_after = "1s" },
      { parallel = [[{ wait = "1ms" }, { wait = "2ms" }], { call = "3ms" }] },
      { write = "1KiB" }, { flush = true }]
    [[route]]
    path = "/events"
    weight = 0
    steps = [{ stream = "1k", interval = "10ms", size = 64 }])")
                          .points.at(0);
  EXPECT_TRUE(point.needs_upstream);
  ASSERT_EQ(point.load.mix.size(), 1U);
  EXPECT_EQ(requests_of(point.load)[0].name, "POST /a/{seq}/{random:1..9}?q=1");

  const ServerSpec server = served(point.arms[0].server_file);
  EXPECT_EQ(server.model, Model::fibers);
  EXPECT_EQ(server.pool, 9U);
  EXPECT_EQ(server.files, "/mine/www");
  EXPECT_EQ(server.service.authorisation.users.at(0).password, "p\"\n${w}");
  EXPECT_EQ(server.service.authorisation.rules.at(0).role, "r");
  EXPECT_EQ(server.service.authorisation.lookup.mean, 2ms);
  const ServedRoute& route = server.service.routes.at(0);
  EXPECT_EQ(route.method + route.path, "POST/a/{id}/{random:1..9}");
  EXPECT_EQ(step_at<step::Cpu>(server, 0).time.mean, 200us);
  EXPECT_TRUE(step_at<step::Cpu>(server, 0).time.exponential);
  EXPECT_EQ(step_at<step::Wait>(server, 1).time.slow, 1s);
  EXPECT_DOUBLE_EQ(step_at<step::Wait>(server, 1).time.slow_share, 0.01);
  EXPECT_DOUBLE_EQ(route.steps[1].fail_share, 0.00001);
  EXPECT_TRUE(step_at<step::Block>(server, 2).offload);
  EXPECT_EQ(server.service.resources.at(step_at<step::Use>(server, 3).resource).size, 20U);
  const auto& call = step_at<step::Call>(server, 4);
  EXPECT_TRUE(call.timeout == 9ms && call.retries == 2 && call.fallback);
  EXPECT_TRUE(call.poll == 1ms && call.done_after == 1s);
  EXPECT_EQ(step_at<step::Parallel>(server, 5).branches.at(0).size(), 2U);
  EXPECT_EQ(step_at<step::Parallel>(server, 5).branches.at(1).size(), 1U);
  EXPECT_EQ(step_at<step::Write>(server, 6).size, 1024U);
  EXPECT_TRUE(std::holds_alternative<step::Flush>(route.steps.at(7).action));
  const auto stream = std::get<step::Stream>(server.service.routes.at(1).steps.at(0).action);
  EXPECT_TRUE(stream.items == 1000 && stream.interval == 10ms && stream.size == 64);
}

TEST(ScenarioReading, QuantilesAndRepeatsReachTheServer) {
  const Point point = parsed(R"(
    [[route]]
    path = "/a"
    steps = [
      { wait = { p999 = "300ms", p50 = "20ms", p90 = "45ms", "p97.5" = "80ms" } },
      { repeat = 5, steps = [{ call = { p0 = "1ms", p50 = "2ms" }, size = "4KiB" }] }])")
                          .points.at(0);
  EXPECT_TRUE(point.needs_upstream);
  const ServerSpec server = served(point.arms[0].server_file);
  const Time& time = step_at<step::Wait>(server, 0).time;
  const Quantiles& quantiles = time.quantiles.value();
  EXPECT_EQ(quantiles.at(0.5), 20ms);
  EXPECT_EQ(quantiles.at(0.975), 80ms);
  EXPECT_EQ(quantiles.at(0.999), 300ms);
  EXPECT_GT(quantiles.at(0.9999), 400ms);
  EXPECT_EQ(std::chrono::round<std::chrono::milliseconds>(quantiles.at(0)), 9ms);
  Duration sum{};
  for (int i = 0; i < 100'000; ++i) sum += quantiles.at((i + 0.5) / 100'000);
  EXPECT_LT(std::chrono::abs(sum / 100'000 - time.mean), 5us);
  const auto& repeat = step_at<step::Repeat>(server, 1);
  EXPECT_EQ(repeat.count, 5U);
  EXPECT_EQ(std::get<step::Call>(repeat.steps.at(0).action).size, 4096U);
}

TEST(ScenarioReading, ARouteIsServedUnderTheMethodThatTheLoadUses) {
  const Point point = parsed("load.method = 'put'\n[[route]]\npath = '/a'\nsteps = []").points[0];
  EXPECT_EQ(requests_of(point.load)[0].method, "PUT");
  EXPECT_EQ(served(point.arms[0].server_file).service.routes.at(0).method, "PUT");
}

TEST(ScenarioReading, TheServerNeedsNothingThatOnlyTheLoadUses) {
  const ServerSpec server = served(
      "[[route]]\npath = '/a'\nheaders.A = '${TANDEM_UNSET}'\nbody_file = 'gone'\nsteps = []");
  EXPECT_EQ(server.service.routes.at(0).method, "POST");
  EXPECT_THAT(refusal_of([] { served("[[route]]\npath = '/a'\nstep = []"); }),
              HasSubstr(":3: unknown key \"step\" in route; the nearest is \"steps\""));
}

TEST(ScenarioReading, AFileSavedOnWindowsReadsTheSame) {
  const std::string clean = content_of(checkout / "scenarios/five-calls.toml");
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : clean) windows += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(parsed(windows).resolved, parsed(clean).resolved);
}

TEST(ScenarioSweep, ReachesEveryKindOfValueInTheOrderWritten) {
  const Scenario scenario = parsed(R"(
    arm."v1.2" = { model = "blocking" }
    resource.db.size = 1
    files."a.bin" = 1
    [[route]]
    path = "/a"
    steps = [{ use = "db", time = "1ms" }, { parallel = [{ name = "x", wait = "1ms" }] }]
    [sweep]
    "step.x.wait" = ["5ms", "2m"]
    load.connections = [10, 20, "1k"]
    "server.queue" = [4]
    "server.shed" = [true]
    "arm.v1.2.pool" = [5]
    "resource.db.size" = [6]
    "route.1.steps.1.time" = ["7ms"]
    "route.1.weight" = [0.5]
    "files.a.bin" = ["1KiB"])");
  ASSERT_EQ(scenario.points.size(), 6U);
  EXPECT_EQ(scenario.points[1].load.connections, 20U);
  EXPECT_EQ(std::get<std::int64_t>(scenario.points[1].params[1].value), 20);
  const Point& last = scenario.points[5];
  EXPECT_EQ(last.params[0].key, "step.x.wait");
  EXPECT_EQ(std::get<std::string>(last.params[0].value), "2m");
  EXPECT_EQ(last.params[0].magnitude, 120);
  EXPECT_EQ(last.params[1].magnitude, 1000);
  EXPECT_TRUE(std::get<bool>(last.params[3].value));
  EXPECT_EQ(std::get<double>(last.params[7].value), 0.5);
  EXPECT_EQ(last.files.at(0).size, 1024U);
  const ServerSpec server = served(last.arms[0].server_file);
  EXPECT_TRUE(server.queue == 4U && server.shed && server.pool == 5);
  EXPECT_EQ(server.service.resources[0].size, 6U);
  EXPECT_EQ(step_at<step::Use>(server, 0).time.mean, 7ms);
  const Step& inner = step_at<step::Parallel>(server, 1).branches[0][0];
  EXPECT_EQ(std::get<step::Wait>(inner.action).time.mean, 2min);
}

const std::string swept = R"(
    arms = ["blocking", "big"]
    arm.big.model = "blocking"
    sweep = { "load.connections" = [1, 2], "arm.big.pool" = [3, 4] }
    route = { path = "/a", steps = [{ name = "w", wait = "1ms" }] })";

TEST(ScenarioOverrides, SetPinsASweptKeyOrSweepsAnother) {
  EXPECT_EQ(parsed(swept, {"--set", "load.connections=9"}).points.size(), 2U);
  EXPECT_EQ(parsed(swept, {"--set", "load.connections=9"}).points[1].load.connections, 9U);
  EXPECT_EQ(parsed(swept, {"--set", "sweep.load.rate=1k, 2k,3k"}).points.at(11).load.rate, 3000);
  EXPECT_EQ(parsed(swept, {"--rounds", "2", "--margin", "5%"}).margin, 0.05);
}

TEST(ScenarioOverrides, ArmsThatAreLeftOutTakeTheirSweepsAlong) {
  const Scenario scenario = parsed(swept, {"--arms", "threads,blocking"});
  EXPECT_EQ(scenario.points.size(), 2U);
  EXPECT_EQ(scenario.points[0].arms[0].name, "threads");
  EXPECT_EQ(parsed(swept, {"--arms", "big"}).points.size(), 4U);
}

TEST(ScenarioOverrides, BareSecondsGetTheirUnitInTheFilesThatAreWritten) {
  const Scenario scenario = parsed(swept, {"--set", "load.duration=3", "--set", "step.w.wait=0.5"});
  EXPECT_EQ(step_at<step::Wait>(served(scenario.points[0].arms[0].server_file), 0).time.mean,
            500ms);
  EXPECT_EQ(parsed(scenario.resolved).points[0].load.duration, 3s);
}

Scenario compared(const Words& arguments) {
  Comparison comparison;
  parse_command_line({.name = "compare", .options = comparison_options(comparison)}, arguments);
  return make_scenario(comparison, registry);
}

TEST(ScenarioComparison, FlagsMakeAScenarioThatCanBeRunAgain) {
  const Scenario made = compared({"--arm",
                                  "old=A=1 ./old {port}",
                                  "--arm",
                                  "new=http://[::1]:9",
                                  "--arm",
                                  "fibers",
                                  "--path",
                                  "/a",
                                  "--path",
                                  "/b",
                                  "-c7",
                                  "-d3",
                                  "-H",
                                  "A: 1",
                                  "-H",
                                  "B: 2",
                                  "--metric",
                                  "p99",
                                  "--keep-running",
                                  "--first-warmup",
                                  "20"});
  for (const Scenario& scenario : {made, parsed(made.resolved)}) {
    EXPECT_EQ(scenario.title, "old against new, fibers");
    EXPECT_EQ(scenario.metric, "p99");
    const Point& point = scenario.points.at(0);
    EXPECT_EQ(point.arms.at(0).command, "A=1 ./old {port}");
    EXPECT_TRUE(point.arms[0].keep_running && point.arms[0].warmup == 20s);
    EXPECT_EQ(point.arms.at(1).kind, Arm::Kind::url);
    EXPECT_EQ(point.arms.at(2).server.model, Model::fibers);
    EXPECT_TRUE(point.load.connections == 7U && point.load.duration == 3s);
    EXPECT_EQ(requests_of(point.load).at(1).path, "/b");
    EXPECT_EQ(requests_of(point.load)[1].headers.size(), 2U);
  }
}

TEST(ScenarioComparison, MistakesNameTheirFlag) {
  const auto refused = [](Words more) {
    more.insert(more.begin(), {"--arm", "a=http://127.0.0.1:9"});
    return refusal_of([&] { compared(more); });
  };
  EXPECT_THAT(refused({}), HasSubstr("two or more arms"));
  EXPECT_THAT(refused({"--arm", "./b --port={port}"}), HasSubstr("--arm: expected NAME=COMMAND"));
  EXPECT_THAT(refused({"--arm", "a=fibers"}), HasSubstr("--arm: \"a\" comes twice"));
  EXPECT_THAT(refused({"--arm", "b=https://b.test?q"}), HasSubstr("--arm b: expected a base"));
  EXPECT_THAT(refused({"--arm", "fibers", "-c", "many"}), HasSubstr("--connections: "));
}

}  // namespace
}  // namespace tandem::spec::scenario_test
