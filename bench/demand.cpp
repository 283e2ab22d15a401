// What backpressure costs: one subscriber that asks for 1, 32 or 256 items at a time, or for all.

#include <string>
#include <utility>

#include "measure.hpp"
#include "tandem/flux/flux.hpp"
#include "tandem/flux/operators/filter.hpp"
#include "tandem/flux/operators/flat_map.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/sources/just.hpp"

namespace tandem::bench {
namespace {

struct PacedSum {
  flux::Demand batch;
  flux::Demand left = batch;
  Number sum = 0;
  bool completed = false;
  flux::Subscription subscription = {};

  void on_subscribe(flux::Subscription given) {
    subscription = std::move(given);
    subscription.request(batch);
  }

  void on_next(Number item) {
    sum += item;
    if (--left == 0) subscription.request(left = batch);
  }

  void on_error(const flux::Error& /*error*/) {}
  void on_complete() { completed = true; }
};

/// The pipeline must run on the subscribing thread.
template <class Pipeline>
void add_paced(const std::string& name, Pipeline pipeline, Expected expected) {
  const std::string family = "demand/" + name + "/";
  for (const flux::Demand batch :
       {flux::Demand{1}, flux::Demand{32}, flux::Demand{256}, flux::unbounded}) {
    const std::string label = batch == flux::unbounded ? "unbounded" : std::to_string(batch);
    const Work work = [=](Input in) {
      PacedSum subscriber{batch};
      pipeline(flux::from(in)) | flux::subscribe_with(&subscriber);
      return subscriber.completed ? subscriber.sum : -1;
    };
    add_case(family + label, 100'000, work, expected);
  }
}

template <class Pipeline>
void add_paced_pair(const std::string& name, Pipeline pipeline, Expected expected) {
  add_paced(name + "_fused", pipeline, expected);
  add_paced(
      name + "_erased", [=](const auto& source) { return pipeline(flux::Flux<Number>(source)); },
      expected);
}

}  // namespace

void add_demand_cases() {
  add_paced_pair(
      "map_filter",
      [](const auto& source) {
        return source | flux::map([](Number x) { return x + 1; }) |
               flux::filter([](Number x) { return x % 2 == 1; });
      },
      [](Number n) { return (n / 2) * (n / 2); });
  add_paced_pair(
      "flat_map",
      [](const auto& source) {
        return source | flux::flat_map([](Number x) { return flux::just(x, x); });
      },
      [](Number n) { return 2 * sum_below(n); });
}

}  // namespace tandem::bench
