#include "tandem/spec/units.hpp"

#include <gtest/gtest.h>

#include "tandem/spec/error.hpp"

namespace tandem::spec {
namespace {

TEST(Units, ReadsWhatPeopleType) {
  using namespace std::chrono_literals;
  EXPECT_EQ(parse_duration("1.5 S", Source::file), 1500ms);
  EXPECT_EQ(parse_duration("250\u00a0\u00b5s", Source::file), 250us);
  EXPECT_EQ(parse_duration("2", Source::command_line), 2s);
  EXPECT_EQ(parse_count("1.1K"), 1100U);
  EXPECT_EQ(parse_count("18446744073709551615"), ~std::uint64_t{0});
  EXPECT_EQ(parse_rate("2.5k/s"), 2500);
  EXPECT_EQ(parse_size("4 kib"), 4096U);
  EXPECT_EQ(parse_size("1MB"), 1'000'000U);
  EXPECT_EQ(parse_share("10 %"), 0.1);
}

TEST(Units, RefusesWhatHasNoMeaningOrTwo) {
  for (const char* text : {"2", "-1s", "1,5s", "fast", "", "nans", "1e30h", "1 s s"}) {
    EXPECT_THROW(parse_duration(text, Source::file), UsageError) << text;
  }
  for (const char* text : {"1m", "1.5", "10,000", "1e30"}) {
    EXPECT_THROW(parse_count(text), UsageError) << text;
  }
  EXPECT_THROW(parse_size("4k"), UsageError);
  EXPECT_THROW(parse_share("10"), UsageError);
  EXPECT_THROW(parse_share("1"), UsageError);
  EXPECT_THROW(parse_share("1.0"), UsageError);
  EXPECT_THROW(parse_share("101%"), UsageError);
}

TEST(Units, FormatsThreeDigits) {
  EXPECT_EQ(format_duration(Duration(1'254'000)), "1.25 ms");
  EXPECT_EQ(format_duration(Duration(999'900)), "1.00 ms");
  EXPECT_EQ(format_size(512), "512 B");
}

}  // namespace
}  // namespace tandem::spec
