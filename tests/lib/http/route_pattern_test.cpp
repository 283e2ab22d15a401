#include "tandem/http/route_pattern.hpp"

#include <gtest/gtest.h>

namespace tandem::http {
namespace {

bool pattern_takes(std::string_view pattern, std::string_view path) {
  Target target;
  return parse_written_path(path, target) && RoutePattern("", pattern).matches_path(target);
}

TEST(RoutePattern, MatchesDecodedSegments) {
  EXPECT_TRUE(pattern_takes("/a/{id}", "/a/7"));
  EXPECT_TRUE(pattern_takes("/a/{id}", "/a/{{random 1 9}}"));
  EXPECT_TRUE(pattern_takes("/a b", "/a%20b"));
  EXPECT_TRUE(pattern_takes("/a/**", "/a"));
  EXPECT_TRUE(pattern_takes("/a/**", "/a/b/c"));
  EXPECT_FALSE(pattern_takes("/a/{id}", "/a/"));
  EXPECT_FALSE(pattern_takes("/a/{id}", "/a/7/8"));
  EXPECT_FALSE(pattern_takes("/a/**/c", "/a/b/c"));
  EXPECT_FALSE(pattern_takes("/a/b", "/a//b"));
}

TEST(RoutePattern, GetTakesHead) {
  EXPECT_TRUE(RoutePattern("GET", "/").matches_method("HEAD"));
  EXPECT_TRUE(RoutePattern("", "/").matches_method("PUT"));
  EXPECT_FALSE(RoutePattern("POST", "/").matches_method("HEAD"));
}

}  // namespace
}  // namespace tandem::http
