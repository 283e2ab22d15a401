#include "steps.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tandem::traces {
namespace {

using Shapes = std::vector<const Shape*>;
using Points = std::map<double, spec::Duration>;

constexpr std::size_t most_quantiles = 7;
constexpr std::size_t most_unrolled = 8;
/// Own time below this share of the whole is not worth a step.
constexpr double least_own_share = 0.01;

/// Three digits, in whole microseconds.
spec::Duration rounded(double ns) {
  ns = std::clamp(ns, 0.0, static_cast<double>(spec::longest_step.count()));
  double unit = 1000;
  while (ns >= unit * 1000) unit *= 10;
  return spec::Duration(std::llround(std::round(ns / unit) * unit));
}

/// The mean distance between the two at equal shares, as a part of the sample's mean.
double misfit(const Points& points, const Sample& sample) {
  constexpr int places = 100;
  const spec::Quantiles quantiles(points);
  double distance = 0;
  double total = 1;
  for (int place = 0; place < places; ++place) {
    // The shares lie closer towards the tail, and weigh less there.
    const double weight = (place + 0.5) / places;
    const double share = 1 - weight * weight;
    distance +=
        weight * std::abs(static_cast<double>(quantiles.at(share).count()) - sample.at(share));
    total += weight * sample.at(share);
  }
  return distance / total;
}

Sample sample_of(const Shapes& shapes, const auto& figure) {
  std::vector<double> figures;
  figures.reserve(shapes.size());
  for (const Shape* shape : shapes) figures.push_back(static_cast<double>(figure(*shape)));
  return Sample(std::move(figures));
}

Shapes part_of_each(const Shapes& shapes, std::size_t index) {
  Shapes parts;
  parts.reserve(shapes.size());
  for (const Shape* shape : shapes) parts.push_back(&shape->parts[index]);
  return parts;
}

Shapes parts_of_all(const Shapes& shapes) {
  Shapes parts;
  for (const Shape* shape : shapes) {
    for (const Shape& part : shape->parts) parts.push_back(&part);
  }
  return parts;
}

/// Whether runs are short, equally long, and slower at one place than at another. Those are
/// different calls under one name.
bool differ_by_place(const Shapes& runs) {
  const std::size_t length = runs.front()->parts.size();
  const auto is_as_long = [length](const Shape* run) { return run->parts.size() == length; };
  if (length == 1 || length > most_unrolled || !std::ranges::all_of(runs, is_as_long)) return false;
  std::vector<double> medians;
  medians.reserve(length);
  for (std::size_t place = 0; place < length; ++place) {
    medians.push_back(sample_of(part_of_each(runs, place), std::mem_fn(&Shape::time)).at(0.5));
  }
  const double by_chance = 3 / std::sqrt(static_cast<double>(runs.size()));
  return std::ranges::max(medians) > (1.3 + by_chance) * std::ranges::min(medians);
}

class StepBuilder {
 public:
  explicit StepBuilder(const Numbering<Operation>& operations) : operations_(operations) {}

  /// `scale` makes up for the rounding of the counts around these shapes.
  void add(const Shapes& shapes, double scale, Steps& into, double cpu_ns = 0) const {
    switch (shapes.front()->kind) {
      case Shape::Kind::wait:
        return into.push_back(wait(shapes, scale));
      case Shape::Kind::series:
        return add_series(shapes, scale, into, cpu_ns);
      case Shape::Kind::parallel:
        return into.push_back(parallel(shapes, scale));
      case Shape::Kind::run:
        return add_run(shapes, scale, into);
    }
  }

 private:
  Step wait(const Shapes& waits, double scale) const {
    const Span& span = *waits.front()->span;
    const Operation& operation = operations_[span.operation];
    const bool is_sum = waits.front()->signature == irregular;
    const auto time = [scale](const Shape& each) { return static_cast<double>(each.time) * scale; };
    Step step{.time = FittedTime(sample_of(waits, time)), .resource = operation.resource};
    if (!is_sum) step.name = operation.name + (operation.path.empty() ? "" : " ") + operation.path;
    if (span.kind == SpanKind::query) step.kind = Step::Kind::use;
    if (span.kind != SpanKind::call) return step;
    step.kind = Step::Kind::call;
    if (is_sum) return step;
    step.size = static_cast<std::uint64_t>(
        sample_of(waits, [](const Shape& each) { return each.span->reply_size; }).at(0.5));
    const auto failures =
        std::ranges::count_if(waits, [](const Shape* each) { return each->span->failed; });
    step.fail_share = static_cast<double>(failures) / static_cast<double>(waits.size());
    return step;
  }

  void add_series(const Shapes& series, double scale, Steps& into, double cpu_ns) const {
    const FittedTime own(sample_of(series, [&](const Shape& each) {
      return std::max(0.0, static_cast<double>(own_time(each)) * scale - cpu_ns);
    }));
    if (own.mean() > least_own_share * sample_of(series, std::mem_fn(&Shape::time)).at(0.5)) {
      into.push_back({.time = own});
    }
    for (std::size_t index = 0; index < series.front()->parts.size(); ++index) {
      add(part_of_each(series, index), scale, into);
    }
  }

  void add_run(const Shapes& runs, double scale, Steps& into) const {
    if (differ_by_place(runs)) {
      for (std::size_t place = 0; place < runs.front()->parts.size(); ++place) {
        add(part_of_each(runs, place), scale, into);
      }
      return;
    }
    const Shapes turns = parts_of_all(runs);
    const double mean = static_cast<double>(turns.size()) / static_cast<double>(runs.size());
    const auto count = static_cast<std::size_t>(std::lround(mean));
    Steps& list = count == 1 ? into
                             : into.emplace_back(Step{.kind = Step::Kind::repeat, .count = count})
                                   .lists.emplace_back();
    add(turns, scale * mean / std::round(mean), list);
  }

  Step parallel(const Shapes& parallels, double scale) const {
    Step step{.kind = Step::Kind::parallel};
    for (std::size_t index = 0; index < parallels.front()->parts.size(); ++index) {
      const Shapes runs = part_of_each(parallels, index);
      if (differ_by_place(runs)) {
        for (std::size_t place = 0; place < runs.front()->parts.size(); ++place) {
          add(part_of_each(runs, place), scale, step.lists.emplace_back());
        }
        continue;
      }
      const Shapes branches = parts_of_all(runs);
      Steps branch;
      add(branches, scale, branch);
      step.lists.insert(step.lists.end(), (branches.size() + runs.size() / 2) / runs.size(),
                        branch);
    }
    return step;
  }

  const Numbering<Operation>& operations_;
};

}  // namespace

Sample::Sample(std::vector<double> times) : times_(std::move(times)) { std::ranges::sort(times_); }

double Sample::at(double share) const {
  const double place = share * static_cast<double>(times_.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(times_[below], times_[std::min(below + 1, times_.size() - 1)],
                   place - std::floor(place));
}

FittedTime::FittedTime(spec::Duration fixed)
    : points_{{0.5, rounded(static_cast<double>(fixed.count()))}} {}

FittedTime::FittedTime(const Sample& sample) : points_{{0.5, rounded(sample.at(0.5))}} {
  if (sample.at(0.999) - sample.at(0.01) <= 0.05 * sample.at(0.5)) return;
  const auto with = [&](double share) {
    Points more = points_;
    more[share] = rounded(sample.at(share));
    return more;
  };
  for (const double share : {0.9, 0.99}) points_ = with(share);
  static constexpr std::array further = {0.0, 0.05, 0.1, 0.2,  0.25, 0.3,  0.4,  0.45,  0.55, 0.6,
                                         0.7, 0.75, 0.8, 0.85, 0.95, 0.97, 0.98, 0.995, 0.999};
  const double tolerance = std::max(0.025, 0.3 / std::sqrt(static_cast<double>(sample.size())));
  for (double now = misfit(points_, sample); now > tolerance && points_.size() < most_quantiles;) {
    std::pair best(now, 0.0);
    for (const double share : further) {
      if ((1 - share) * static_cast<double>(sample.size()) < 1) break;
      best = std::min(best, {misfit(with(share), sample), share});
    }
    if (best.first > 0.95 * now) break;
    now = best.first;
    points_ = with(best.second);
  }
  quantiles_.emplace(points_);
}

double FittedTime::at(double share) const {
  return static_cast<double>(
      (quantiles_ ? quantiles_->at(share) : points_.begin()->second).count());
}

double FittedTime::mean() const {
  return quantiles_ ? static_cast<double>(quantiles_->mean().count()) : at(0.5);
}

std::int64_t own_time(const Shape& series) {
  std::int64_t own = series.time;
  for (const Shape& part : series.parts) own -= part.time;
  return std::max<std::int64_t>(own, 0);
}

Steps steps_for(const Shapes& requests, spec::Duration cpu,
                const Numbering<Operation>& operations) {
  Steps steps = {{.kind = Step::Kind::cpu, .time = FittedTime(cpu), .name = "work"}};
  StepBuilder(operations).add(requests, 1, steps, steps.front().time.mean());
  return steps;
}

void add_failure(Steps& steps, double share, double part) {
  constexpr int draws = 100;
  std::mt19937_64 random(1);
  std::vector<double> ends;
  double passed = 0;
  for (const Step& step : steps) {
    const Steps alone = {step};
    for (int draw = 0; draw < draws; ++draw) passed += simulate(alone, random);
    ends.push_back(passed);
  }
  const auto distance = [&](double end) { return std::abs(end - part * passed); };
  auto last = steps.begin() + (std::ranges::min_element(ends, {}, distance) - ends.begin());
  if (!last->lists.empty()) last = steps.emplace(last + 1);
  last->fail_share = share;
  last->fallback = false;
}

double simulate(const Steps& steps, std::mt19937_64& random) {
  double time = 0;
  for (const Step& step : steps) {
    if (step.lists.empty()) time += step.time.at(static_cast<double>(random() >> 11) * 0x1p-53);
    for (std::size_t turn = 0; turn < step.count; ++turn) {
      double longest = 0;
      for (const Steps& list : step.lists) longest = std::max(longest, simulate(list, random));
      time += longest;
    }
  }
  return time;
}

}  // namespace tandem::traces
