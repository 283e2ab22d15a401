#include "fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

namespace tandem::traces {
namespace {

/// Bounds the time and memory for one route; its requests are sampled down to this many spans.
constexpr std::size_t most_spans = 200'000;
constexpr std::size_t most_shapes = 6;
constexpr std::size_t most_lengths = 5;
constexpr double rarest_shape = 0.002;
constexpr spec::Duration most_guessed_cpu = std::chrono::microseconds(200);
/// Well inside the differences that get a warning, since a run adds errors of its own.
constexpr Percentiles good_enough = {0.03, 0.06, 0.07};

struct Member {
  const Request* request;
  Shape shape;
};

struct Group {
  std::vector<const Member*> members;
  std::string remark;
};

Percentiles percentiles_of(std::vector<double> times) {
  const Sample sample(std::move(times));
  return {sample.at(0.5), sample.at(0.9), sample.at(0.99)};
}

std::string with_remark(const std::string& remark, const std::string& more) {
  return remark.empty() ? more : remark + ", " + more;
}

/// Splits a shape whose runs vary in length, as with N+1 queries, by the number of waits.
void add_by_length(Group group, std::vector<Group>& into) {
  const auto length = [](const Member* member) { return member->request->waits.size(); };
  std::ranges::stable_sort(group.members, {}, length);
  std::set<std::size_t> lengths;
  for (const Member* member : group.members) lengths.insert(length(member));
  if (lengths.size() == 1) return into.push_back(std::move(group));
  if (lengths.size() > most_lengths) {
    lengths.clear();
    for (const double share : {0.3, 0.6, 0.85, 0.97, 1.0}) {
      lengths.insert(length(group.members[static_cast<std::size_t>(
          share * static_cast<double>(group.members.size() - 1))]));
    }
  }
  auto first = group.members.begin();
  for (const std::size_t most : lengths) {
    const auto last = std::ranges::upper_bound(group.members, most, {}, length);
    const std::string from = length(*first) == most ? "" : fmt::format("{} to ", length(*first));
    into.push_back({{first, last},
                    with_remark(group.remark, fmt::format("{}{} calls and queries", from, most))});
    first = last;
  }
}

/// The commonest shapes have groups of their own. The others are given one shape.
void add_by_shape(std::span<Member> members, const std::string& remark,
                  const Numbering<Operation>& operations, std::vector<Group>& into) {
  std::map<std::uint64_t, std::vector<Member*>> by_signature;
  for (Member& member : members) by_signature[member.shape.signature].push_back(&member);
  std::vector<Member*> rest = std::move(by_signature[irregular]);
  by_signature.erase(irregular);
  std::vector<std::vector<Member*>> alike;
  alike.reserve(by_signature.size());
  for (auto& [signature, same] : by_signature) alike.push_back(std::move(same));
  std::ranges::stable_sort(alike, std::greater(), [](const auto& same) { return same.size(); });
  for (std::size_t rank = 0; rank < alike.size(); ++rank) {
    const std::vector<Member*>& same = alike[rank];
    const double share = static_cast<double>(same.size()) / static_cast<double>(members.size());
    const bool is_only_rest = rest.empty() && rank + 1 == alike.size();
    if (!is_only_rest && (rank >= most_shapes || share < rarest_shape)) {
      rest.insert(rest.end(), same.begin(), same.end());
      continue;
    }
    Group group{{same.begin(), same.end()},
                rank == 0 ? remark : with_remark(remark, "another shape")};
    if (rank == 0 || share >= 0.1) {
      add_by_length(std::move(group), into);
    } else {
      into.push_back(std::move(group));
    }
  }
  if (rest.empty()) return;
  std::vector<const Request*> requests(rest.size());
  std::ranges::transform(rest, requests.begin(), &Member::request);
  std::vector<Shape> summed = summed_shapes(requests, operations);
  for (std::size_t at = 0; at < rest.size(); ++at) rest[at]->shape = std::move(summed[at]);
  into.push_back(
      {{rest.begin(), rest.end()}, with_remark(remark, "mixed shapes, with their waits summed")});
}

/// Steps draw their times independently. Where real ones are slow together, bands of requests by
/// their whole time bring that back. `edges` are shares, and end in 1.
std::vector<Group> in_bands(const std::vector<Group>& groups, const std::vector<double>& edges,
                            std::size_t total) {
  std::vector<Group> bands;
  for (Group group : groups) {
    const std::size_t size = group.members.size();
    if (edges.size() == 1 || size < 40 || size * 7 < total) {
      bands.push_back(std::move(group));
      continue;
    }
    std::ranges::stable_sort(group.members, {},
                             [](const Member* each) { return each->shape.time; });
    const auto at = [&](double share) {
      return group.members.begin() + std::lround(share * static_cast<double>(size));
    };
    double from = 0;
    for (const double to : edges) {
      bands.push_back({{at(from), at(to)},
                       with_remark(group.remark, fmt::format("from p{:g} to p{:g} by time",
                                                             from * 100, to * 100))});
      from = to;
    }
  }
  return bands;
}

spec::Duration guessed_cpu(const std::vector<Member>& members) {
  std::vector<double> own;
  own.reserve(members.size());
  for (const Member& member : members) own.push_back(static_cast<double>(own_time(member.shape)));
  return std::min(most_guessed_cpu, spec::Duration(std::llround(Sample(std::move(own)).at(0.1))));
}

Variant variant_of(const Group& group, double weight, spec::Duration cpu,
                   const Numbering<Operation>& operations) {
  std::vector<const Shape*> shapes;
  std::vector<double> sizes;
  for (const Member* member : group.members) {
    shapes.push_back(&member->shape);
    sizes.push_back(member->request->span.reply_size);
  }
  return {weight * static_cast<double>(shapes.size()), group.members.front()->request->span.failed,
          group.remark, static_cast<std::uint64_t>(Sample(std::move(sizes)).at(0.5)),
          steps_for(shapes, cpu, operations)};
}

Percentiles simulated_percentiles(const RouteModel& route) {
  double requests = 0;
  double steps = 0;
  for (const Variant& variant : route.variants) {
    requests += variant.requests;
    each_timed_step(variant.steps,
                    [&](const Step&, double runs) { steps += runs * variant.requests; });
  }
  const double draws =
      std::min(std::clamp(400'000 * requests / steps, 500.0, 20'000.0), 500 * requests);
  std::mt19937_64 random(1);
  std::vector<double> times;
  double due = 0;
  for (const Variant& variant : route.variants) {
    due += draws * variant.requests / requests;
    while (static_cast<double>(times.size()) < due)
      times.push_back(simulate(variant.steps, random));
  }
  return percentiles_of(std::move(times));
}

/// At most 1 where the model is good enough.
double worst_error(const RouteModel& route) {
  double worst = 0;
  for (std::size_t at = 0; at < good_enough.size(); ++at) {
    const double error = std::abs(route.simulated[at] - route.traced[at]) / (route.traced[at] + 1);
    worst = std::max(worst, error / good_enough[at]);
  }
  return worst;
}

std::vector<double> times_of(std::span<const Request* const> requests) {
  std::vector<double> times;
  times.reserve(requests.size());
  for (const Request* each : requests)
    times.push_back(static_cast<double>(each->span.end - each->span.start));
  return times;
}

double mean_time(std::span<const Request* const> requests) {
  const std::vector<double> times = times_of(requests);
  return std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
}

/// For requests that all succeeded, or all failed. Sets the variants and the percentiles.
RouteModel fit_outcome(std::span<const Request*> requests, std::optional<spec::Duration> cpu,
                       const Numbering<Operation>& operations) {
  RouteModel best{.traced = percentiles_of(times_of(requests))};
  std::ranges::shuffle(requests, std::mt19937_64(1));
  std::vector<Member> members;
  std::size_t spans = 0;
  for (const Request* request : requests) {
    members.push_back({request, shape_of(*request)});
    spans += 1 + request->waits.size();
    if (spans > most_spans) break;
  }
  std::vector<Group> groups;
  add_by_shape(members, requests.front()->span.failed ? "failing" : "", operations, groups);

  const spec::Duration cpu_time = cpu ? *cpu : guessed_cpu(members);
  const double weight = static_cast<double>(requests.size()) / static_cast<double>(members.size());
  // No edge lies on a percentile that is compared: a gap between bands would make it unsteady.
  static const std::vector<std::vector<double>> bandings = {
      {1}, {0.8, 1}, {0.4, 0.8, 1}, {0.4, 0.6, 0.85, 1}, {0.25, 0.45, 0.55, 0.8, 0.95, 1}};
  double least_error = std::numeric_limits<double>::infinity();
  for (const std::vector<double>& edges : bandings) {
    RouteModel model = best;
    model.variants.clear();
    for (const Group& group : in_bands(groups, edges, members.size())) {
      model.variants.push_back(variant_of(group, weight, cpu_time, operations));
    }
    model.simulated = simulated_percentiles(model);
    // More routes must earn their place.
    if (const double error = worst_error(model); error <= 1 || error < 0.9 * least_error) {
      least_error = error;
      best = std::move(model);
    }
    if (least_error <= 1) break;
  }
  return best;
}

}  // namespace

RouteModel fit_route(const Operation& route, std::vector<const Request*> requests,
                     std::optional<spec::Duration> cpu, const Numbering<Operation>& operations) {
  const std::span<const Request*> failed = std::ranges::stable_partition(
      requests, [](const Request* each) { return !each->span.failed; });
  const std::span<const Request*> good(requests.data(), requests.size() - failed.size());
  RouteModel model = fit_outcome(good.empty() ? failed : good, cpu, operations);
  model.method = route.name;
  model.path = route.path;
  model.requests = requests.size();

  if (!good.empty() && !failed.empty()) {
    const double share = static_cast<double>(failed.size()) / static_cast<double>(requests.size());
    const double part = mean_time(failed) / (mean_time(good) + 1);
    // Failures that take far longer, as after a timeout, hold threads in a way of their own.
    if (share < 0.8 && part < 1.5) {
      for (Variant& variant : model.variants) {
        variant.requests /= 1 - share;
        add_failure(variant.steps, share, part);
      }
    } else {
      std::ranges::move(fit_outcome(failed, cpu, operations).variants,
                        std::back_inserter(model.variants));
    }
  }
  for (Variant& variant : model.variants) {
    if (variant.fails) add_failure(variant.steps, 1, 1);
  }
  return model;
}

}  // namespace tandem::traces
