#include "tandem/messaging/ledger.hpp"

#include <gtest/gtest.h>

namespace tandem::runner {
namespace {

using namespace std::chrono_literals;

/// The window is from 1 s to 3 s.
MessageFigures figures_from(const std::vector<std::string>& lines, bool stalled = true) {
  Ledger ledger;
  for (const std::string& line : lines) ledger.add(line);
  return ledger.figures({1s, 3s, 3s, 10s, stalled});
}

TEST(Ledger, TimesAMessageToItsLastEndAndTheDrainToTheLastMessage) {
  const MessageFigures figures = figures_from({
      "sent 1 500000000 1 -",
      "done 1 1200000000 1 a",  // Of the warm-up, so it is not timed.
      "done 2 2100000000 1 a",
      "sent 2 2000000000 2 -",
      "done 2 3500000000 1 b",
      "sent 3 2500000000 1 -",
      "done 3 2600000000 1 a",
  });
  EXPECT_EQ(figures.counts.sent, 3);
  EXPECT_EQ(figures.counts.lost + figures.counts.repeated, 0);
  EXPECT_NEAR(*figures.p50_us, 100'000, 200);
  EXPECT_NEAR(*figures.p99_us, 1'500'000, 2000);
  EXPECT_EQ(figures.peak_backlog, 2);
  EXPECT_DOUBLE_EQ(*figures.drain_s, 0.5);
  EXPECT_EQ(figures.backlog.front().messages, 1);
  EXPECT_EQ(figures.backlog.back().messages, 0);
}

TEST(Ledger, CountsTheLostTheRepeatedAndTheGivenUp) {
  const std::vector<std::string> lines = {
      "sent 1 2000000000 2 -", "done 1 2100000000 1 a", "done 1 2200000000 1 a",
      "sent 2 2000000000 2 -", "dead 2 2100000000 2 f",
      "done 3 2100000000 1 a",  // Its sender was told of a failure.
      "sent 4 4000000000 1 -",  // After the load.
  };
  const MessageFigures figures = figures_from(lines);
  EXPECT_EQ(figures.counts.sent, 2);
  EXPECT_EQ(figures.counts.lost, 1);
  EXPECT_EQ(figures.counts.repeated, 1);
  EXPECT_EQ(figures.counts.failed, 1);
  EXPECT_NEAR(*figures.p50_us, 8e6, 1e4);
  EXPECT_FALSE(figures.drain_s);
  const MessageCounts cut_off = figures_from(lines, false).counts;
  EXPECT_EQ(cut_off.lost, 0);
  EXPECT_EQ(cut_off.undrained, 1);
}

TEST(Ledger, RefusesADamagedLine) { EXPECT_THROW(figures_from({"sent 1"}), std::runtime_error); }

}  // namespace
}  // namespace tandem::runner
