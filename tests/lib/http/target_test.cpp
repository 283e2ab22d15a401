#include "tandem/http/target.hpp"

#include <gmock/gmock.h>

namespace tandem::http {
namespace {

TEST(Target, IsDecodedOnce) {
  Target target;
  ASSERT_TRUE(parse_target("http://host/a%20b/%2541/?k=%26&flag", target));
  EXPECT_THAT(target.segments, ::testing::ElementsAre("a b", "%41", ""));
  EXPECT_EQ(target.parameter("k"), "&");
  EXPECT_EQ(target.parameter("flag"), "");
  EXPECT_EQ(target.parameter("other"), std::nullopt);
}

TEST(Target, RefusesPathsWithTwoReadings) {
  Target target;
  for (const char* text : {"/a/../b", "/./a", "/a/%2e", "/a%2Fb", "/a%00", "/%zz", "a", "x:/a"}) {
    EXPECT_FALSE(parse_target(text, target)) << text;
  }
}

}  // namespace
}  // namespace tandem::http
