#include "shape.hpp"

#include <algorithm>
#include <map>

namespace tandem::traces {
namespace {

using Waits = std::span<const Span* const>;

constexpr std::size_t most_waits = 10'000;
constexpr std::size_t most_at_once = 1000;
constexpr std::size_t most_steps = 64;
constexpr std::size_t longest_period = 6;
constexpr int deepest_parallel = 3;

std::uint64_t combined(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ (hash >> 31) ^ value) * 0x9e3779b97f4a7c15;
  return hash + 1;
}

Shape made_of(Shape::Kind kind, std::vector<Shape> parts) {
  Shape whole{kind, combined(1, static_cast<std::uint64_t>(kind))};
  for (const Shape& part : parts) {
    whole.time += part.time;
    if (kind != Shape::Kind::run || &part == parts.data()) {
      whole.signature = combined(whole.signature, part.signature);
    }
  }
  whole.parts = std::move(parts);
  return whole;
}

/// Allows for times that were rounded.
bool follows(const Span& later, const Span& earlier) {
  const std::int64_t shorter = std::min(later.end - later.start, earlier.end - earlier.start);
  return later.start >= earlier.end - std::min<std::int64_t>(shorter / 10, 1'000'000);
}

/// Each run takes the period, up to `longest`, that covers most.
std::vector<Shape> in_runs(std::span<Shape> items, std::size_t longest) {
  std::vector<Shape> runs;
  while (!items.empty()) {
    std::size_t period = 1;
    std::size_t covered = 1;
    for (std::size_t tried = 1; tried <= longest; ++tried) {
      std::size_t end = tried;
      while (end < items.size() && items[end].signature == items[end - tried].signature) ++end;
      end -= end % tried;
      if (end > tried && end > covered) std::tie(period, covered) = std::pair(tried, end);
    }
    std::vector<Shape> turns;
    for (std::size_t at = 0; at < covered; at += period) {
      turns.push_back(period == 1
                          ? std::move(items[at])
                          : made_of(Shape::Kind::series, in_runs(items.subspan(at, period), 1)));
    }
    runs.push_back(made_of(Shape::Kind::run, std::move(turns)));
    items = items.subspan(covered);
  }
  return runs;
}

/// Cuts the waits wherever none is under way.
std::vector<Waits> overlapping_groups(Waits waits) {
  std::vector<Waits> groups;
  while (!waits.empty()) {
    const Span* last = waits.front();
    std::size_t size = 1;
    for (; size < waits.size() && !follows(*waits[size], *last); ++size) {
      if (waits[size]->end > last->end) last = waits[size];
    }
    groups.push_back(waits.first(size));
    waits = waits.subspan(size);
  }
  return groups;
}

/// A wait that overlaps all others is a branch, and the rest are one more if they fall into stages.
/// Otherwise each goes on the branch that ended just before it.
std::vector<std::vector<const Span*>> branches_of(Waits waits, int depth) {
  std::vector<std::vector<const Span*>> branches;
  std::vector<const Span*> rest;
  const Span* first_to_end = *std::ranges::min_element(waits, {}, &Span::end);
  for (const Span* wait : waits) {
    const bool overlaps_all = (wait == first_to_end || !follows(*wait, *first_to_end)) &&
                              (wait == waits.back() || !follows(*waits.back(), *wait));
    (overlaps_all ? branches.emplace_back() : rest).push_back(wait);
  }
  if (depth < deepest_parallel && !branches.empty() && overlapping_groups(rest).size() > 1) {
    branches.push_back(std::move(rest));
    return branches;
  }
  for (const Span* wait : rest) {
    std::vector<const Span*>* best = nullptr;
    for (auto& branch : branches) {
      if (!follows(*wait, *branch.back())) continue;
      if (best == nullptr || branch.back()->end > best->back()->end) best = &branch;
    }
    (best != nullptr ? *best : branches.emplace_back()).push_back(wait);
  }
  return branches;
}

Shape series_of(Waits waits, std::int64_t time, int depth);

std::int64_t end_of(Waits waits) { return (*std::ranges::max_element(waits, {}, &Span::end))->end; }

Shape parallel_of(Waits waits, int depth) {
  const std::int64_t start = waits.front()->start;
  std::vector<Shape> branches;
  for (const auto& branch : branches_of(waits, depth)) {
    branches.push_back(series_of(branch, end_of(branch) - start, depth));
  }
  std::ranges::stable_sort(branches, {}, &Shape::signature);
  Shape parallel = made_of(Shape::Kind::parallel, in_runs(branches, 1));
  parallel.time = end_of(waits) - start;
  return parallel;
}

Shape series_of(Waits waits, std::int64_t time, int depth) {
  std::vector<Shape> items;
  for (const Waits group : overlapping_groups(waits)) {
    const Span* wait = group.front();
    const std::uint64_t signature =
        combined(combined(2, wait->operation), static_cast<std::uint64_t>(wait->kind));
    items.push_back(group.size() == 1
                        ? Shape{Shape::Kind::wait, signature, wait->end - wait->start, wait}
                        : parallel_of(group, depth + 1));
  }
  Shape series = made_of(Shape::Kind::series, in_runs(items, longest_period));
  series.time = time;
  return series;
}

std::size_t steps_in(const Shape& shape) {
  std::size_t steps = shape.kind == Shape::Kind::wait ? 1 : 0;
  for (const Shape& run : shape.parts) {
    const std::size_t copies = shape.kind == Shape::Kind::parallel ? run.parts.size() : 1;
    steps += copies * steps_in(run.parts.front());
  }
  return steps;
}

}  // namespace

Shape shape_of(const Request& request) {
  std::vector<const Span*> waits;
  for (const Span& wait : request.waits) waits.push_back(&wait);
  const auto is_crowded = [](Waits group) { return group.size() > most_at_once; };
  if (waits.size() > most_waits || std::ranges::any_of(overlapping_groups(waits), is_crowded))
    return {};
  Shape shape = series_of(waits, request.span.end - request.span.start, 0);
  return steps_in(shape) > most_steps ? Shape() : std::move(shape);
}

std::vector<Shape> summed_shapes(std::span<const Request* const> requests,
                                 const Numbering<Operation>& operations) {
  std::map<std::string_view, const Span*> examples;
  for (const Request* request : requests) {
    for (const Span& wait : request->waits) {
      examples.try_emplace(operations[wait.operation].resource, &wait);
    }
  }
  std::vector<Shape> shapes;
  for (const Request* request : requests) {
    std::map<std::string_view, std::int64_t> sums;
    std::int64_t reached = request->span.start;
    for (const Span& wait : request->waits) {
      if (wait.end <= reached) continue;
      sums[operations[wait.operation].resource] += wait.end - std::max(wait.start, reached);
      reached = wait.end;
    }
    Shape& series = shapes.emplace_back(
        Shape{Shape::Kind::series, irregular, request->span.end - request->span.start});
    for (const auto& [resource, example] : examples) {
      series.parts.push_back(
          made_of(Shape::Kind::run, {{Shape::Kind::wait, irregular, sums[resource], example}}));
    }
  }
  return shapes;
}

}  // namespace tandem::traces
