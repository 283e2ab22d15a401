// The pipelines that peers/rxjava/RxPeer.java runs too. Change both or neither.

#include <string>
#include <utility>

#include "measure.hpp"
#include "tandem/flux/all.hpp"

namespace tandem::bench {
namespace {

using Numbers = flux::Flux<Number>;

constexpr Number peer_items = 100'000;

void add_peer(const std::string& name, Work work, Expected expected) {
  add_case("peer/" + name, peer_items, std::move(work), expected);
}

/// `pipeline(input, wrap)` passes each of its parts through `wrap`, which the second case erases.
template <class Pipeline>
void add_peer_pair(const std::string& name, Pipeline pipeline, Expected expected) {
  const auto keep = [](auto part) { return part; };
  const auto erase = [](auto part) { return Numbers(std::move(part)); };
  add_peer(name, [=](Input in) { return total(pipeline(in, keep)); }, expected);
  add_peer(name + "_erased", [=](Input in) { return total(pipeline(in, erase)); }, expected);
}

Number tripled_evens(Number n) { return 6 * sum_below((n + 1) / 2); }
Number with_successors(Number n) { return n * n; }

void add_map_filter() {
  add_peer(
      "plain_loop",
      [](Input in) {
        Number sum = 0;
        for (const Number x : in) {
          const Number tripled = x * 3;
          if (tripled % 2 == 0) sum += tripled;
        }
        return sum;
      },
      tripled_evens);
  add_peer_pair(
      "map_filter",
      [](Input in, auto wrap) {
        return wrap(flux::from(in)) | flux::map([](Number x) { return x * 3; }) |
               flux::filter([](Number x) { return x % 2 == 0; });
      },
      tripled_evens);
}

void add_flattening() {
  add_peer_pair(
      "flat_map_one",
      [](Input in, auto wrap) {
        return wrap(flux::from(in)) | flux::flat_map([=](Number x) { return wrap(flux::just(x)); });
      },
      sum_below);
  const auto two = [](auto wrap) { return [=](Number x) { return wrap(flux::range(x, 2)); }; };
  add_peer_pair(
      "flat_map_two",
      [=](Input in, auto wrap) { return wrap(flux::from(in)) | flux::flat_map(two(wrap)); },
      with_successors);
  add_peer_pair(
      "concat_map",
      [=](Input in, auto wrap) { return wrap(flux::from(in)) | flux::concat_map(two(wrap)); },
      with_successors);
}

void add_combining() {
  add_peer_pair(
      "zip",
      [](Input in, auto wrap) {
        return flux::zip(std::plus<>(), wrap(flux::from(in)), wrap(flux::from(in)));
      },
      [](Number n) { return 2 * sum_below(n); });
  add_peer_pair(
      "merge",
      [](Input in, auto wrap) {
        const std::size_t half = in.size() / 2;
        return flux::merge(wrap(flux::from(in.first(half))), wrap(flux::from(in.subspan(half))));
      },
      sum_below);
}

void add_threaded() {
  add_peer(
      "flat_map_async",
      [](Input in) {
        return total(flux::from(in) | flux::flat_map([](Number x) {
                       return flux::just(x) | flux::subscribe_on(flux::schedulers::parallel());
                     }));
      },
      sum_below);
  // Here the source is soon driven by the consumer's own requests, on the consumer's thread.
  add_peer(
      "hand_over_erased",
      [](Input in) {
        return total(Numbers(flux::from(in)) | flux::publish_on(flux::schedulers::single()));
      },
      sum_below);
  // subscribe_on keeps the source on its own thread, so that every item really crosses over.
  add_peer(
      "hand_over",
      [](Input in) {
        static flux::ThreadPool producer(flux::schedulers::parallel_options(1));
        return total(flux::from(in) | flux::subscribe_on(producer) |
                     flux::publish_on(flux::schedulers::single()));
      },
      sum_below);
}

}  // namespace

void add_peer_cases() {
  add_map_filter();
  add_flattening();
  add_combining();
  add_threaded();
}

}  // namespace tandem::bench
