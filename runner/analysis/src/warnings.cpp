#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "parts.hpp"
#include "thresholds.hpp"

namespace tandem::runner {
namespace {

warning::Affected affected_by(const Rounds& rounds, auto holds) {
  const auto all = rounds.measurements();
  return {rounds.arm, static_cast<std::size_t>(std::ranges::count_if(all, holds)), all.size()};
}

void add_arm_warnings(std::vector<warning::Any>& found, const PointContext& context,
                      const Rounds& rounds) {
  const auto mean_us = rounds.mean(metric_by_key("mean_us"));
  const double warmup_s = context.point.warmup_s_of(rounds.arm);
  const bool is_closed = !context.point.load.mean_rate && !context.is_search();
  if (is_closed && !rounds.mean(&Measurement::turns) && mean_us > warmup_s * 1e6 / 2) {
    found.emplace_back(warning::ShortWarmup{rounds.arm, warmup_s, *mean_us,
                                            context.point.own_warmups_s.contains(rounds.arm)});
  }
  if (const auto some = affected_by(rounds, [](auto* m) { return m->steady == false; });
      some.rounds > 0) {
    found.emplace_back(
        warning::UnsteadyRounds{some, std::ranges::max(rounds.values(&Measurement::warmup_s))});
  }
  if (const auto some = affected_by(rounds, [](auto* m) { return m->turns_redone > 0U; });
      some.rounds > 0) {
    found.emplace_back(warning::RedoneTurns{some});
  }
  const auto noisy =
      affected_by(rounds, [](auto* m) { return m->intruded_share > threshold::intrusion; });
  if (noisy.rounds > 0) {
    const double most = std::ranges::max(rounds.values(&Measurement::intruded_share));
    found.emplace_back(warning::NoisyCpus{noisy, most});
  }
  const MessageCounts counts = rounds.message_counts();
  if (counts.lost + counts.failed + counts.undrained > 0) {
    found.emplace_back(warning::UnfinishedMessages{rounds.arm, counts});
  }
  if (const auto reason = rounds.reason_for(Status::spoiled)) {
    found.emplace_back(warning::SpoiledRound{rounds.arm, *reason});
  }
}

/// The parts of a route's reply that stayed the same over an arm's rounds. The others hold a time,
/// a counter or a random draw, and cannot be compared.
struct SteadyReply {
  std::optional<unsigned> status;
  std::optional<std::string> media_type;
  std::optional<std::uint64_t> length;
  std::optional<std::uint64_t> body_hash;
};

std::optional<SteadyReply> steady_reply(const Rounds& rounds, std::size_t route) {
  std::optional<SteadyReply> steady;
  const auto keep_if_same = [](auto& kept, const auto& seen) {
    if (kept != seen) kept.reset();
  };
  for (const Measurement* measurement : rounds.measurements()) {
    const std::optional<ReplySample>& sample = measurement->routes.at(route).sample;
    if (!sample) continue;
    const std::string& type = sample->content_type;
    const std::string media_type = boost::to_lower_copy(type.substr(0, type.find_first_of("; ")));
    if (!steady) steady = {sample->status, media_type, sample->length, sample->body_hash};
    keep_if_same(steady->status, sample->status);
    keep_if_same(steady->media_type, media_type);
    keep_if_same(steady->length, sample->length);
    keep_if_same(steady->body_hash, sample->body_hash);
    if (sample->varies) steady->body_hash.reset();
  }
  return steady;
}

/// Without the names of the arm and the route.
std::optional<warning::DifferentReplies> difference_between(const SteadyReply& one,
                                                            const SteadyReply& other) {
  using enum warning::DifferentReplies::Part;
  const auto differ = [&](auto SteadyReply::* part) {
    return one.*part && other.*part && one.*part != other.*part;
  };
  if (differ(&SteadyReply::status)) {
    return {{"", "", status, std::to_string(*one.status), std::to_string(*other.status)}};
  }
  // A body that changes may change its length a little too, and a few rounds need not show that.
  const std::uint64_t leeway = one.body_hash && other.body_hash ? 1 : 2;
  if (differ(&SteadyReply::length) &&
      std::max(*one.length, *other.length) > leeway * std::min(*one.length, *other.length)) {
    return {{"", "", length, std::to_string(*one.length), std::to_string(*other.length)}};
  }
  if (differ(&SteadyReply::body_hash)) return {{"", "", body}};
  if (differ(&SteadyReply::media_type)) return {{"", "", type, *one.media_type, *other.media_type}};
  return std::nullopt;
}

}  // namespace

std::vector<warning::Any> point_warnings(const PointContext& context,
                                         std::span<const Rounds> arms) {
  std::vector<warning::Any> found;
  std::map<std::string, std::vector<warning::Affected>> by_problem;
  for (const Rounds& rounds : arms) {
    add_arm_warnings(found, context, rounds);
    const auto problems = [](const Measurement* m) { return m->generator.problems.size(); };
    const warning::Affected affected = affected_by(rounds, problems);
    if (affected.rounds == 0) continue;
    // The rounds' problems differ only in their numbers, so the fullest round speaks for all.
    const Measurement* example = std::ranges::max(rounds.measurements(), {}, problems);
    for (const std::string& problem : example->generator.problems) {
      by_problem[problem].push_back(affected);
    }
  }
  for (const auto& [problem, affected] : by_problem) {
    found.emplace_back(warning::GeneratorProblem{affected, problem});
  }
  return found;
}

void add_reply_differences(std::vector<warning::Any>& found, std::span<const Rounds> arms) {
  const auto baseline = arms.front().measurements();
  for (std::size_t route = 0; !baseline.empty() && route < baseline[0]->routes.size(); ++route) {
    const std::optional<SteadyReply> usual = steady_reply(arms.front(), route);
    for (const Rounds& rounds : arms.subspan(1)) {
      const std::optional<SteadyReply> reply = steady_reply(rounds, route);
      auto difference = usual && reply ? difference_between(*reply, *usual) : std::nullopt;
      if (!difference) continue;
      difference->arm = rounds.arm;
      difference->route = baseline[0]->routes[route].name;
      const auto is_same = [&](const warning::Any& earlier) {
        return std::get<warning::DifferentReplies>(earlier) == difference;
      };
      if (std::ranges::none_of(found, is_same)) found.emplace_back(*difference);
    }
  }
}

}  // namespace tandem::runner
