#include "support.hpp"

namespace tandem::spec::scenario_test {
namespace {

struct Refused {
  std::string given;
  std::string says;
};

std::string repeated(const std::string& text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

std::string numbers_to(int last) {
  std::string list = "[1";
  for (int i = 2; i <= last; ++i) list += ',' + std::to_string(i);
  return list + ']';
}

TEST(ScenarioMistakes, GiveTheFileTheLineAndTheNearestKey) {
  EXPECT_EQ(refusal("title = 'x'\n\n[load]\nconections = 5" + any_route),
            "/mine/a.toml:4: unknown key \"conections\" in load; the nearest is \"connections\"");
}

TEST(ScenarioMistakes, InTheTablesAreRefused) {
  const Refused cases[] = {
      {"format = 2\nnovelty = 1", ":1: format: this version reads format 1, not 2"},
      {"round = 3", "the nearest is \"rounds\""},
      {"rounds = 0", ":1: rounds: "},
      {"rounds = [3]", "expected one value"},
      {"margin = 0", "above 0"},
      {"metric = 'latency'", "p99"},
      {"metric = 'capacity'", "needs an slo"},
      {"title = 1979-05-27", "put text in quotes"},
      {"title = \"\\u0000\"", "NUL"},
      {"load = 5", "expected a table"},
      {"load.conns = 5", "the nearest is \"connections\""},
      {"load.no-keepalive = true", "the nearest is \"no_keepalive\""},
      {"load.duration = 5", "unit"},
      {"load.duration = 100ms", "go in straight quotes"},
      {"load.duration = 1.5s", "go in straight quotes"},
      {"load.body_file = \"C:\\data\\x\"", "'single quotes'"},
      {"load.body_file = 'gone.json'", "/mine/gone.json"},
      {"load.seed = 5", "--seed"},
      {"\nload = { rate = 5, think = '1s' }", ":2: load: "},
      {"server.Pool = 5", "the nearest is \"pool\""},
      {"arms = []", "is empty"},
      {"arms = ['reactiv']", "the nearest is \"reactive\""},
      {"arms = ['fibers', 'fibers']", "comes twice"},
      {"arms = ['blocking']\n[arm.blockng]", ":2: arm: \"blockng\" is not among the arms"},
      {"[arm.mine]", "needs a model, a command or a url"},
      {"arm.mine.comand = 'x'", "the nearest is \"command\""},
      {"arm.mine.command = './mine'", "put {port}"},
      {"arm.mine = { command = 'x {port}', pool = 5 }", "pool: only tandem-server"},
      {"arm.mine = { url = 'http://a.test', tls = true }", "must be https://"},
      {"arm.blocking.multiplex = 3", "must divide the load's 10 connections"},
      {"arm.mine.url = 'a.test:80'", "expected a base"},
      {"arm.mine = { url = 'http://a.test', ready = 'up' }", "starts with /"},
      {"[resource.db]", "\"size\" is missing"},
      {"resource.size = 5", "as in [resource.db]"},
      {"auth.lookup = '1ms'", "\"rules\" is missing"},
      {"auth = { rules = [], users = [{ name = 'a:b', password = '' }] }", "colon"},
      {"files.'../up' = 1", "a file's name"},
      {"files.a.bin = 1", "goes in quotes"},
      {"files = { a = '3GiB', b = '3GiB' }", "4 GiB"},
      {"sweep.rounds = [1]", "starts with a table's name"},
      {"sweep.'laod.rate' = [1]", "the nearest is \"load\""},
      {"sweep.'load.rat' = [1]", ":1: unknown key \"rat\" in load; the nearest is \"rate\""},
      {"sweep.'load.rate' = []", "has no values"},
      {"sweep.'load.rate' = [1, 1]", "comes twice"},
      {"sweep.'load.rate' = [1,\n'fast']", ":2: rate: "},
      {"sweep.'resource.bd.size' = [1]", "no such resource"},
      {"sweep.'route.2.weight' = [1]", "route has no item \"2\""},
      {"sweep.'step.x.cpu' = ['1ms']", "no step has name = \"x\""},
      {"[[route]]", "\"path\" is missing"},
      {"[[route]]\npath = '/a b'", "percent-encoded"},
      {"[[route]]\npath = '/a'\nbody = ''\nbody_size = 1", "only one of"},
      {"[[route]]\npath = '/a'\nheaders.A = \"x\\r\\nB: y\"", "line break"},
      {"[[route]]\npath = '/{a}'\nsteps = []\n[[route]]\npath = '/{b}'\nsteps = []", ":4: route: "},
      {"rounds\u00A0= 3", "no-break space"},
      {"# old Mac\rrounds = 3", "LF or CRLF"},
      {"```toml", "Markdown"},
      {std::string("\xFF\xFE#\0", 4), "save the file as UTF-8"},
  };
  for (const auto& [given, says] : cases) {
    EXPECT_THAT(refusal(given + any_route), HasSubstr(says)) << given;
  }
  EXPECT_THAT(refusal(""), HasSubstr("no route to measure"));
  EXPECT_THAT(refusal(any_route + "background = true"), HasSubstr("no route to measure"));
}

TEST(ScenarioMistakes, InStepsAreRefused) {
  const Refused cases[] = {
      {"{}", "an empty step"},
      {"{ wiat = '1ms' }", "unknown step \"wiat\"; the nearest is \"wait\""},
      {"{ query = ' ' }", "query: expected a time or one SQL statement"},
      {"{ query = '2ms', params = [1] }", "unknown key \"params\""},
      {"{ cpu = '1ms', wait = '1ms' }", "a step does one thing"},
      {"{ wait = 100 }", "unit"},
      {"{ wait = '2h' }", "the limit is 1h"},
      {"{ wait = '1ms', retries = 1 }", "unknown key \"retries\""},
      {"{ wait = '1ms', slow = '1s' }", "\"slow_share\" is missing"},
      {"{ call = '1ms', poll = '1s' }", "\"done_after\" is missing"},
      {"{ call = '1ms', timeout = '0s' }", "longer than 0"},
      {"{ use = 'db' }", "\"time\" is missing"},
      {"{ use = 'bd', time = '1ms' }", "the nearest is \"db\""},
      {"{ flush = false }", "always true"},
      {"{ reply = 1 }, { cpu = '1ms' }", "no step can follow"},
      {"{ write = 1 }, { reply = 1 }", "cannot follow write"},
      {"{ wait = { p50 = '1ms' } }", "at least two quantiles"},
      {"{ wait = { p50 = '2ms', p99 = '1ms' } }", "cannot have a shorter time"},
      {"{ wait = { p50 = '1ms', p100 = '2ms' } }", "expected a quantile"},
      {"{ wait = { p50 = '1ms', pnan = '2ms' } }", "expected a quantile"},
      {"{ wait = { p50 = '1ms', p99.9 = '2ms' } }", "write p99.9 as p999"},
      {"{ wait = { p999 = '1ms', 'p99.9' = '2ms' } }", "given twice"},
      {"{ wait = { p50 = '1ms', p99 = 5 } }", "unit"},
      {"{ wait = { p50 = '1ms', p99 = '2ms' }, spread = 'fixed' }", "cannot go with quantiles"},
      {"{ call = '1ms', size = '1GiB' }", "the limit is 64"},
      {"{ repeat = 2 }", "\"steps\" is missing"},
      {"{ repeat = 2, steps = [] }", "an empty repeat"},
      {"{ repeat = 2, steps = [{ reply = 1 }] }", "a repeat cannot answer"},
      {"{ repeat = 999, steps = [{ repeat = 999, steps = [{ cpu = '1us' }] }] }", "100000 times"},
      {"{ parallel = [] }", "a list of branches"},
      {"{ parallel = [[]] }", "an empty branch"},
      {"{ parallel = [[{ flush = true }]] }", "a branch cannot answer"},
  };
  const std::string opening = "resource.db.size = 1" + any_route + "steps = [";
  for (const auto& [given, says] : cases) {
    const std::string message = refusal(opening + given + "]");
    EXPECT_THAT(message, HasSubstr(says)) << given;
    EXPECT_THAT(message, HasSubstr("a.toml:4: ")) << given;
  }
}

TEST(ScenarioMistakes, OnTheCommandLineNameTheirOption) {
  EXPECT_THAT(refusal(any_route, {"--set", "load.rat=5"}),
              HasSubstr("a.toml: --set load.rat: unknown key \"rat\" in load; the nearest is"));
  EXPECT_THAT(refusal(any_route, {"--set", "load.rate"}), HasSubstr("KEY=VALUE"));
  EXPECT_THAT(refusal(any_route, {"--set", "route.1.path.x=1"}), HasSubstr("path has no part"));
  EXPECT_THAT(refusal(any_route, {"--arms", "fiber"}), HasSubstr("--arms: \"fiber\" is no model"));
  EXPECT_THAT(refusal_of([] { read_scenario("/nowhere.toml", registry); }),
              HasSubstr("No such file"));
}

TEST(ScenarioLimits, AreRefusedAndWhatIsWithinThemIsRead) {
  const auto nested = [](std::size_t depth) {
    return any_route + "steps = [" + repeated("{ parallel = [[", depth) + "{ cpu = '1us' }" +
           repeated("]] }", depth) + "]";
  };
  EXPECT_EQ(refusal(nested(9)), "accepted");
  EXPECT_THAT(refusal(nested(10)), HasSubstr("nested more than 32 deep"));
  EXPECT_THAT(refusal(nested(5000)), HasSubstr("nested value depth"));
  EXPECT_THAT(refusal(repeated("a.", 9000) + "a = 1"), HasSubstr("nested more than 32 deep"));
  EXPECT_THAT(refusal(repeated("a.", 100'000) + "a = 1"), HasSubstr("10000 dots"));
  EXPECT_THAT(refusal_of([] { read_scenario("/dev/zero", registry); }), HasSubstr("256 KiB"));
  EXPECT_THAT(refusal(repeated(any_route, 1001)), HasSubstr("1000 routes"));
  const std::string sweep = "sweep.load.rate = " + numbers_to(1000) + '\n';
  EXPECT_THAT(refusal(sweep + "sweep.server.pool = [1, 2]" + any_route), HasSubstr("1000 points"));
  EXPECT_THAT(refusal(sweep + "title = '" + repeated("x", 100'000) + "'" + any_route),
              HasSubstr("16 MiB"));
}

}  // namespace
}  // namespace tandem::spec::scenario_test
