#include "messages.hpp"

#include <fmt/format.h>

#include "../words.hpp"

namespace tandem::runner {
namespace {

MessageCounts counts_over(const Rounds& rounds) {
  MessageCounts total;
  for (const Measurement* m : rounds.measurements()) {
    if (!m->messages) continue;
    for (const auto count : {&MessageCounts::sent, &MessageCounts::lost, &MessageCounts::repeated,
                             &MessageCounts::failed, &MessageCounts::undrained}) {
      total.*count += m->messages->counts.*count;
    }
  }
  return total;
}

std::string so_many(std::uint64_t count) {
  return count == 0 ? "none" : words::whole(static_cast<double>(count));
}

}  // namespace

void add_message_figures(ArmFigures& figures, const Rounds& rounds) {
  const std::optional<MessageFigures>& last = rounds.measurements().back()->messages;
  if (!last) return;
  const auto estimate = [&](auto member) {
    return estimate_of(rounds.values(message_figure(member)));
  };
  figures.delivery_p50_us = estimate(&MessageFigures::p50_us);
  figures.peak_backlog = estimate(&MessageFigures::peak_backlog);
  const MessageCounts counts = counts_over(rounds);
  // The mean of only those rounds that drained would flatter the arm.
  if (counts.lost + counts.undrained == 0) figures.drain_s = estimate(&MessageFigures::drain_s);
  figures.messages = {counts, last->backlog,
                      fmt::format("Of {} messages, {} lost {} and repeated {}.",
                                  words::whole(static_cast<double>(counts.sent)), rounds.arm,
                                  so_many(counts.lost), so_many(counts.repeated))};
}

std::optional<std::string> consumers_behind(const Rounds& rounds) {
  const auto sent = rounds.mean(message_figure(&MessageFigures::sent_per_s));
  const auto finished = rounds.mean(message_figure(&MessageFigures::finished_per_s));
  if (!sent || *finished >= 0.9 * *sent) return std::nullopt;
  return fmt::format(
      "{} was limited by its consumers: they finished {} of the {} messages sent each second, and "
      "the backlog reached {}.",
      rounds.arm, words::number(*finished), words::number(*sent),
      words::number(*rounds.mean(message_figure(&MessageFigures::peak_backlog))));
}

std::optional<std::string> message_warning(const Rounds& rounds) {
  const MessageCounts counts = counts_over(rounds);
  std::vector<std::string> facts;
  if (counts.lost > 0) facts.push_back("lost " + so_many(counts.lost));
  if (counts.failed > 0) facts.push_back("gave up " + so_many(counts.failed) + " after retries");
  if (counts.undrained > 0) {
    facts.push_back("still had " + so_many(counts.undrained) +
                    " waiting when the drain was cut off");
  }
  if (facts.empty()) return std::nullopt;
  return fmt::format("Of {} messages, {} {}, so its end-to-end latency flatters it.",
                     so_many(counts.sent), rounds.arm, words::list(facts));
}

}  // namespace tandem::runner
