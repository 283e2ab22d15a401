#include <algorithm>

#include "sentences.hpp"

namespace tandem::runner {
namespace {

std::string reply_words(const ReplyCount& reply) {
  return fmt::format("{} {} of {}", reply.status, reply.type.empty() ? "with no type" : reply.type,
                     words::count(reply.bytes / reply.count, "byte"));
}

std::string held_to_threshold(const std::string& subject, const GateCheck& check) {
  const std::string threshold = words::number(*check.threshold) + "×";
  std::string fact = fmt::format("{} is {}", subject, ratio_words(check));
  if (check.outcome == GateOutcome::passed) return fact;
  return fact +
         (check.outcome == GateOutcome::failed ? ", wholly beyond "
                                               : ", and may lie on either side of ") +
         threshold;
}

std::string reason_of(const GateCheck& check, const Comparison& comparison) {
  const std::string of_route = check.route ? " of " + *check.route : "";
  switch (check.kind) {
    case GateCheck::Kind::errors:
      return fmt::format("it fails {} of the requests{}, against {}", words::percent(*check.share),
                         of_route, words::percent(*check.baseline_share));
    case GateCheck::Kind::tail:
      return held_to_threshold("its tail (the p99 plus 1 ms)", check);
    case GateCheck::Kind::route:
      return held_to_threshold("its time" + of_route + " with one user at a time", check);
    case GateCheck::Kind::replies:
      if (!check.replies.empty()) {
        return fmt::format("{} of its replies{} are unlike any of the baseline's: {}, against {}",
                           words::percent(*check.share), of_route, reply_words(check.replies[1]),
                           reply_words(check.replies[0]));
      }
      if (!check.threshold) return "its replies" + of_route + " are alike";
      return held_to_threshold("the mean size of its replies" + of_route, check);
    case GateCheck::Kind::metric:
      break;
  }
  if (check.threshold)
    return held_to_threshold(fmt::format("its {}", metric_named(comparison.metric).label), check);
  const bool has_ratio = comparison.verdict != Verdict::invalid && comparison.rounds > 0;
  return has_ratio ? "there are too few rounds" : "there is no valid interval";
}

}  // namespace

void word_gate(Gate& gate, const Results& results) {
  for (GateCheck& check : gate.checks) {
    const ScenarioResult& scenario = results.scenarios[check.scenario];
    const PointResult& point = scenario.points[check.point];
    const Comparison& comparison =
        *std::ranges::find(point.comparisons, check.arm, &Comparison::arm);
    constexpr std::array verbs = {"passes", "is undecided", "fails the gate"};
    check.sentence =
        fmt::format("{}{}{}: {} {} against {}: {}.", scenario.name, point.label.empty() ? "" : ", ",
                    point.label, check.arm, verbs.at(static_cast<std::size_t>(check.outcome)),
                    comparison.baseline, reason_of(check, comparison));
    // What is still open does not matter once the gate has failed.
    if (check.outcome == gate.outcome && gate.outcome != GateOutcome::passed)
      gate.sentences.push_back(check.sentence);
  }
  if (gate.outcome != GateOutcome::passed) return;
  gate.sentences = {
      fmt::format("No arm is more than {} worse than its baseline.", words::percent(gate.margin))};
}

}  // namespace tandem::runner
