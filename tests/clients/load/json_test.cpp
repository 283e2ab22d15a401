#include "tandem/results/json_text.hpp"

#include <gtest/gtest.h>

#include <boost/json/parse.hpp>

namespace tandem::results {
namespace {

TEST(FormatJson, WritesNumbersPlainlyAndReadsBack) {
  const std::string_view line = R"({"a\n": [10.0, 1999.6, 1e-05, 1e+20, 7, null], "b": {}})";
  EXPECT_EQ(format_json(boost::json::parse(line), 0), line);
  EXPECT_EQ(format_json(boost::json::parse("[[1,2],[]]"), 1), "[\n  [1, 2],\n  []\n]");
}

}  // namespace
}  // namespace tandem::results
