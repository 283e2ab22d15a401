#include <cstdlib>

#include "support.hpp"

namespace tandem::spec::scenario_test {
namespace {

TEST(ScenarioInputs, DifferWithEachVariableAndSecret) {
  for (const std::string text : {"load.header = 'X-Key: ${TANDEM_TEST_INPUT}'",
                                 "arm.a.command = './a {port} ${TANDEM_TEST_INPUT}'",
                                 "arm.a.command = './a {port} $TANDEM_TEST_INPUT'"}) {
    ::setenv("TANDEM_TEST_INPUT", "one", 1);
    const std::string first = parsed(text + any_route).inputs;
    EXPECT_EQ(parsed(text + any_route).inputs, first);
    ::setenv("TANDEM_TEST_INPUT", "two", 1);
    EXPECT_NE(parsed(text + any_route).inputs, first) << text;
  }
  EXPECT_NE(parsed("load.header = 'Cookie: one'" + any_route).inputs,
            parsed("load.header = 'Cookie: two'" + any_route).inputs);
}

TEST(ScenarioInputs, DifferWithTheContentOfFiles) {
  for (const std::string key : {"load.body_file", "database.setup"}) {
    const auto with = [&](const std::string& content) {
      const TemporaryFile file(content);
      return parsed(any_route, {"--set", key + '=' + file.path.string()}).inputs;
    };
    EXPECT_EQ(with("one"), with("one"));
    EXPECT_NE(with("one"), with("two")) << key;
  }
}

}  // namespace
}  // namespace tandem::spec::scenario_test
