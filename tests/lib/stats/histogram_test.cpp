#include "tandem/stats/histogram.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace tandem::stats {
namespace {

using namespace std::chrono_literals;

TEST(Histogram, PercentilesErrUpwardsByUnderAThousandthAtEveryScale) {
  std::mt19937_64 random(1);
  std::vector<std::int64_t> values(10'000);
  Histogram even;
  Histogram odd;
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<std::int64_t>(random() >> (14 + i % 50));
    (i % 2 == 0 ? even : odd).record(std::chrono::nanoseconds(values[i]));
  }
  even.merge(odd);
  std::ranges::sort(values);
  for (std::size_t rank = 10; rank <= values.size(); rank += 30) {
    const std::int64_t exact = values[rank - 1];
    const std::int64_t found = even.percentile(static_cast<double>(rank) / 100).count();
    EXPECT_GE(found, exact);
    EXPECT_LE(found, exact + exact / 1000);
  }
  EXPECT_EQ(even.min().count(), values.front());
  EXPECT_EQ(even.percentile(100).count(), values.back());
}

TEST(Histogram, CountsRepeatsAndCanBeCleared) {
  Histogram histogram;
  histogram.record(9s);
  histogram.clear();
  EXPECT_EQ(histogram.percentile(50), 0s);
  histogram.record(100ns, 999);
  histogram.record(1100ns);
  EXPECT_EQ(histogram.mean(), 101ns);
  EXPECT_EQ(histogram.percentile(99.9), 100ns);
  EXPECT_EQ(histogram.max(), 1100ns);
  EXPECT_EQ(histogram.buckets().size(), 2U);
}

TEST(Histogram, PercentileTextHasHdrHistogramsColumns) {
  Histogram histogram;
  histogram.record(1ms);
  histogram.record(3ms);
  const std::string text = percentile_text(histogram);
  EXPECT_TRUE(
      text.starts_with("       Value     Percentile TotalCount 1/(1-Percentile)\n\n"
                       "       1.000 0.000000000000          1           1.00\n"));
  EXPECT_NE(text.find("       3.000 0.550000000000          2           2.22\n"
                      "       3.000 1.000000000000          2\n"
                      "#[Mean    =        2.000, StdDeviation   =        1.000]\n"),
            std::string::npos)
      << text;
}

}  // namespace
}  // namespace tandem::stats
