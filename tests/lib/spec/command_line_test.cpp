#include "tandem/spec/command_line.hpp"

#include <gmock/gmock.h>

#include "tandem/spec/error.hpp"
#include "tandem/spec/load.hpp"

namespace tandem::spec {
namespace {

using Typed = std::vector<std::string>;

std::string answer_to(const Typed& arguments, LoadSpec& load) {
  try {
    const Command command{"load", "", load_options(load), {{"url", "URL", "", set_text(load.url)}}};
    return parse_command_line(command, arguments) ? "accepted" : "help";
  } catch (const UsageError& error) {
    return error.what();
  }
}

TEST(CommandLine, NamesTheMistakeAndNoWordThatMayBeASecret) {
  const std::pair<Typed, std::string> cases[] = {
      {{"--heder", "X-Key: hush"}, "the nearest is \"--header\""},
      {{"--heder=X-Key: hush"}, "unknown option '--heder'"},
      {{"--header X-Key: hush"}, "outside the quotes"},
      {{"-uhush:hush"}, "unknown option '-u'"},
      {{"-ku", "hush"}, "unknown option '-u'"},
      {{"http://a", "-H", "X-Key:", "hush"}, "too many arguments"},
      {{"-d", "password=hush"}, "expected a duration"},
      {{"-h2"}, "the nearest is \"--http2\""},
      {{"-host", "hush"}, "two dashes"},
      {{"-kh"}, "unknown option '-h'"},
      {{"-method", "POST"}, "the nearest is \"--method\""},
      {{"--slo", "errors<1"}, "1% or 100%"},
  };
  for (const auto& [arguments, expected] : cases) {
    LoadSpec load;
    const std::string answer = answer_to(arguments, load);
    EXPECT_THAT(answer, testing::HasSubstr(expected));
    EXPECT_THAT(answer, testing::Not(testing::HasSubstr("hush")));
  }
}

TEST(CommandLine, TakesJoinedLettersAndValuesThatLookLikeOptions) {
  LoadSpec load;
  EXPECT_EQ(answer_to({"-kc64", "--body", "-h2", "--rate=5k", "--", "-host"}, load), "accepted");
  EXPECT_EQ(load.connections, 64);
  EXPECT_EQ(load.request.body.value_or(Body()).bytes(), "-h2");
  EXPECT_EQ(load.url, "-host");
}

}  // namespace
}  // namespace tandem::spec
