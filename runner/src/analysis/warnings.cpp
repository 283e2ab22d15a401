#include "warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "../words.hpp"
#include "limit.hpp"
#include "messages.hpp"

namespace tandem::runner {
namespace {

void add_generator_problems(std::map<std::string, std::vector<std::string>>& arms_by_problem,
                            const Rounds& rounds) {
  const auto all = rounds.measurements();
  const auto troubled =
      std::ranges::count_if(all, [](const auto* m) { return !m->generator.problems.empty(); });
  if (troubled == 0) return;
  // The rounds' sentences differ only in their numbers, so the fullest speaks for all.
  const auto* example =
      std::ranges::max(all, {}, [](const auto* m) { return m->generator.problems.size(); });
  const std::string who =
      troubled == std::ssize(all)
          ? rounds.arm
          : fmt::format("{} in {} of {} rounds", rounds.arm, troubled, all.size());
  for (const std::string& problem : example->generator.problems) {
    arms_by_problem[problem].push_back(who);
  }
}

std::optional<std::string> short_warmup(const Setting& setting, const Rounds& rounds) {
  const LoadPlan& load = setting.point.load;
  const auto mean_us = rounds.mean([](const Measurement& m) { return m.traffic.mean_us; });
  const double warmup_s = setting.point.warmup_s_of(rounds.arm);
  const bool closed = !load.mean_rate && setting.scenario.metric != spec::Metric::capacity;
  if (!closed || !mean_us || warmup_s * 1e6 >= 2 * *mean_us) return std::nullopt;
  return fmt::format(
      "The warm-up of {} does not cover twice the mean latency of {} ({}), so the window may have "
      "begun before the load had settled. Lengthen the warm-up.",
      words::seconds(warmup_s), rounds.arm, words::microseconds(*mean_us));
}

std::optional<std::string> intrusion(const Rounds& rounds) {
  const auto all = rounds.measurements();
  const auto share = [](const Measurement* m) { return m->intruded_share.value_or(0); };
  const auto disturbed =
      std::ranges::count_if(all, [&](auto* m) { return share(m) > notable_intrusion; });
  if (disturbed == 0) return std::nullopt;
  return fmt::format(
      "Other processes used up to {} of the server's CPUs in {} of {} of {}, which may make it "
      "look slower. Run again on a quiet machine.",
      words::percent(share(std::ranges::max(all, {}, share))), disturbed,
      words::count(all.size(), "round"), rounds.arm);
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
    const std::optional<load::Sample>& sample = measurement->routes.at(route).sample;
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

std::optional<std::string> difference_between(const SteadyReply& one, const SteadyReply& other) {
  const auto differ = [&](auto SteadyReply::* part) {
    return one.*part && other.*part && one.*part != other.*part;
  };
  if (differ(&SteadyReply::status)) {
    return fmt::format("status {} against {}", *one.status, *other.status);
  }
  // A body that changes may change its length a little too, and a few rounds need not show that.
  const std::uint64_t leeway = one.body_hash && other.body_hash ? 1 : 2;
  if (differ(&SteadyReply::length) &&
      std::max(*one.length, *other.length) > leeway * std::min(*one.length, *other.length)) {
    return fmt::format("a body of {} bytes against {}", *one.length, *other.length);
  }
  if (differ(&SteadyReply::body_hash)) return "the bodies have one length but different bytes";
  if (differ(&SteadyReply::media_type)) {
    return fmt::format("content type '{}' against '{}'", *one.media_type, *other.media_type);
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> point_warnings(const Setting& setting, std::span<const Rounds> arms) {
  std::vector<std::string> warnings;
  std::map<std::string, std::vector<std::string>> arms_by_problem;
  for (const Rounds& rounds : arms) {
    add_generator_problems(arms_by_problem, rounds);
    if (const auto warning = short_warmup(setting, rounds)) warnings.push_back(*warning);
    if (const auto warning = intrusion(rounds)) warnings.push_back(*warning);
    if (const auto warning = message_warning(rounds)) warnings.push_back(*warning);
    if (const auto reason = rounds.reason_for(Status::spoiled)) {
      warnings.push_back(
          fmt::format("A round of {} is left out: {}.", rounds.arm, words::first_line(*reason)));
    }
  }
  for (const auto& [problem, who] : arms_by_problem) {
    warnings.push_back(fmt::format("For {}: {}", words::list(who), problem));
  }
  return warnings;
}

std::vector<std::string> reply_differences(std::span<const Rounds> arms) {
  const auto baseline = arms.front().measurements();
  std::vector<std::string> warnings;
  for (std::size_t route = 0; !baseline.empty() && route < baseline[0]->routes.size(); ++route) {
    const std::optional<SteadyReply> usual = steady_reply(arms.front(), route);
    for (const Rounds& rounds : arms.subspan(1)) {
      const std::optional<SteadyReply> reply = steady_reply(rounds, route);
      const auto difference = usual && reply ? difference_between(*reply, *usual) : std::nullopt;
      if (!difference) continue;
      warnings.push_back(
          fmt::format("{} and {} answer {} differently ({}), so they may not do the same work.",
                      rounds.arm, arms.front().arm, baseline[0]->routes[route].name, *difference));
    }
  }
  return warnings;
}

}  // namespace tandem::runner
