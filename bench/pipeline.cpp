// One job written in five ways: scramble each number, keep the even results, add them up.

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string>

#include "measure.hpp"
#include "tandem/flux/flux.hpp"
#include "tandem/flux/operators/filter.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/operators/parallel.hpp"
#include "tandem/flux/schedulers/thread_pool.hpp"
#include "tandem/flux/sources/range.hpp"

namespace tandem::bench {
namespace {

template <int Rounds>
constexpr auto scramble = [](Number x) {
  auto bits = static_cast<std::uint64_t>(x);
  for (int i = 0; i < Rounds; ++i) bits = (bits ^ (bits >> 29)) * 0x9e3779b97f4a7c15 + 1;
  return static_cast<Number>(bits >> 40);
};

constexpr auto kept = [](Number x) { return x % 2 == 0; };

template <int Rounds, class Numbers>
Number as_loop(const Numbers& in) {
  Number sum = 0;
  for (const Number x : in) {
    const Number scrambled = scramble<Rounds>(x);
    if (kept(scrambled)) sum += scrambled;
  }
  return sum;
}

template <int Rounds>
Number as_ranges(Input in) {
  Number sum = 0;
  for (const Number x : in | std::views::transform(scramble<Rounds>) | std::views::filter(kept)) {
    sum += x;
  }
  return sum;
}

template <int Rounds>
constexpr auto as_flux = [](auto source) {
  return std::move(source) | flux::map(scramble<Rounds>) | flux::filter(kept);
};

template <class S, class Rail>
Number on_rails(S source, Rail rail) {
  const auto rails = static_cast<int>(flux::schedulers::cores());
  return total(std::move(source) | flux::parallel(rails, flux::schedulers::parallel(), rail));
}

/// The rails get slices of the input, and not single numbers.
template <int Rounds>
Number on_rails_in_slices(Input in) {
  static constexpr std::size_t slice = 4096;
  return on_rails(flux::range(std::size_t{0}, (in.size() + slice - 1) / slice),
                  flux::flat_map([in](std::size_t i) {
                    const Input rest = in.subspan(i * slice);
                    return as_flux<Rounds>(flux::from(rest.first(std::min(slice, rest.size())))) |
                           flux::reduce(Number{0}, std::plus<>());
                  }));
}

template <int Rounds>
void add_ways(const std::string& family, const std::vector<Number>& sizes) {
  const auto way = [&](const char* name, const Work& work) {
    add_case(family + "/" + name, sizes, work,
             [](Number n) { return as_loop<Rounds>(std::views::iota(Number{0}, n)); });
  };
  way("loop", as_loop<Rounds, Input>);
  way("ranges", as_ranges<Rounds>);
  way("flux", [](Input in) { return total(as_flux<Rounds>(flux::from(in))); });
  way("flux_erased",
      [](Input in) { return total(as_flux<Rounds>(flux::Flux<Number>(flux::from(in)))); });
  way("rails", [](Input in) { return on_rails(flux::from(in), as_flux<Rounds>); });
  way("rails_in_slices", on_rails_in_slices<Rounds>);
}

}  // namespace

void add_pipeline_cases() {
  add_ways<1>("pipeline", {1, 1'000, 1'000'000});
  add_ways<1000>("pipeline_heavy", {1, 1'000, 100'000});
}

}  // namespace tandem::bench
