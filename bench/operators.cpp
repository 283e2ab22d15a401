// Each source and operator between an array and a sum: as one static type, and with a Flux on both
// sides of it.

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "measure.hpp"
#include "tandem/flux/all.hpp"

namespace tandem::bench {
namespace {

using namespace flux;
using namespace std::chrono_literals;

const std::vector<Number> operator_sizes = {1, 1'000, 1'000'000};

/// A pipeline that takes a clock runs in virtual time.
template <class Pipeline, class Wrap>
Number run_wrapped(const Pipeline& pipeline, Input in, Wrap wrap) {
  const auto n = static_cast<Number>(in.size());
  if constexpr (requires { pipeline(wrap(from(in)), n); }) {
    return total(wrap(pipeline(wrap(from(in)), n)));
  } else {
    VirtualTime clock;
    Number sum = 0;
    wrap(pipeline(wrap(from(in)), n, clock)) | subscribe([&sum](Number x) { sum += x; });
    clock.advance_by(1h);
    return sum;
  }
}

/// `pipeline(source, n)` or `pipeline(source, n, clock)` gives numbers that add up to `expected`.
template <class Pipeline>
void add(const std::string& name, Pipeline pipeline, Expected expected = sum_below) {
  add_case(
      "operator/" + name + "/fused", operator_sizes,
      [=](Input in) { return run_wrapped(pipeline, in, [](auto part) { return part; }); },
      expected);
  add_case(
      "operator/" + name + "/erased", operator_sizes,
      [=](Input in) {
        return run_wrapped(pipeline, in, [](auto part) { return Flux<Number>(std::move(part)); });
      },
      expected);
}

template <class F>
void add(const std::string& name, Operator<F> op, Expected expected = sum_below) {
  add(name, [op](const auto& source, Number /*n*/) { return source | op; }, expected);
}

/// For an operator whose items are not numbers.
template <class F, class ToNumber>
auto as_number(Operator<F> op, ToNumber to_number) {
  return [=](const auto& source, Number /*n*/) { return source | op | map(to_number); };
}

/// Keeps the compiler from working out a loop's result without running it.
Number opaque(Number x) {
  benchmark::DoNotOptimize(x);
  return x;
}

constexpr auto is_even = [](Number x) { return x % 2 == 0; };
constexpr auto is_natural = [](Number x) { return x >= 0; };
constexpr auto size_of = [](const auto& items) { return static_cast<Number>(items.size()); };
constexpr auto to_number = [](bool yes) -> Number { return yes ? 1 : 0; };

Number the_count(Number n) { return n; }
Number twice(Number n) { return 2 * sum_below(n); }
Number just_one(Number /*n*/) { return 1; }
Number just_zero(Number /*n*/) { return 0; }
Number the_last(Number n) { return n - 1; }

auto failure() {
  static const Error cause = std::make_exception_ptr(std::runtime_error("failed"));
  return error<Number>(cause);
}

void add_sources() {
  add("from", [](const auto& source, Number) { return source; });
  add("range", [](const auto&, Number n) { return range(Number{0}, n) | map(opaque); });
  add("generate", [](const auto&, Number n) {
    return generate(
        [n, i = Number{0}]() mutable { return i < n ? std::optional(opaque(i++)) : std::nullopt; });
  });
  add("create", [](const auto&, Number n) {
    return create<Number>([n](const FluxSink<Number>& sink) {
      for (Number i = 0; i < n; ++i) sink.next(i);
      sink.complete();
    });
  });
  add("defer", [](const auto& source, Number) { return defer([source] { return source; }); });
  add("defer_contextual", [](const auto& source, Number) {
    return defer_contextual([source](const Context&) { return source; });
  });
  add("using_when", [](const auto& source, Number) {
    return using_when(just(0), [source](int) { return source; }, [](int) { return empty(); });
  });
  add("interval",
      [](const auto&, Number n, Scheduler& clock) { return interval(1us, clock) | take(n); });
  // Sources of one item run once for each.
  add("just", concat_map([](Number x) { return just(x); }));
  add("from_callable", concat_map([](Number x) { return from_callable([x] { return x; }); }));
  add("create_mono", concat_map([](Number x) {
        return create_mono<Number>([x](MonoSink<Number> sink) { sink.success(x); });
      }));
  add("delay", [](const auto& source, Number, Scheduler& clock) {
    return source | flat_map([&clock](Number x) { return delay(1us, clock) | then(just(x)); });
  });
  add("ready_mono", flat_map([](Number x) { return Mono<Number>::just(x); }));
}

void add_transforms() {
  add("map", map([](Number x) { return 2 * x; }), twice);
  add("filter", filter(is_even), [](Number n) { return 2 * sum_below((n + 1) / 2); });
  add("flat_map", flat_map([](Number x) { return just(x, x); }), twice);
  add("concat_map", concat_map([](Number x) { return just(x, x); }), twice);
  add("flat_map_iterable", flat_map_iterable([](Number x) { return std::array{x, x}; }), twice);
  add("distinct", distinct());
  add("distinct_until_changed", distinct_until_changed());
  add("sort", sort(std::greater<>()));
  add("scan", scan([](Number a, Number b) { return std::max(a, b); }));
  add("take", [](const auto& source, Number n) { return source | take(n); });
  add("take_while", take_while(is_natural));
  add("take_until", take_until(std::not_fn(is_natural)));
  add("take_last", take_last(1), the_last);
  add("start_with", start_with(0));
  add("skip", skip(1));
  add("buffer", as_number(buffer(64), size_of), the_count);
  add("window", [](const auto& source, Number) {
    return source | window(64) | concat_map([](auto part) { return part; });
  });
  add("context_write", context_write([](const Context& context) { return context.with(1); }));
  add("default_if_empty", default_if_empty(-1));
  add("switch_if_empty", switch_if_empty(just(Number{-1})));
  add("do_on_next", do_on_next(opaque));
  add("do_finally", do_finally([] {}));
}

void add_summaries() {
  add("reduce", reduce(std::plus<>()));
  add(
      "count", [](const auto& source, Number) { return source | map(opaque) | count(); },
      the_count);
  add("min", min(), just_zero);
  add("max", max(), the_last);
  add(
      "next",
      [](const auto& source, Number n) {
        return source | filter([n](Number x) { return x == n - 1; }) | next();
      },
      the_last);
  add("then", then(just(Number{1})), just_one);
  add("all", as_number(all(is_natural), to_number), just_one);
  add("any", as_number(any(std::not_fn(is_natural)), to_number), just_zero);
  add("collect", collect(Number{0}, [](Number& sum, Number x) { sum += x; }));
  add("collect_list", as_number(collect_list(), size_of), the_count);
  add("collect_map", as_number(collect_map(std::negate<>()), size_of), the_count);
}

void add_combinations() {
  add("concat", [](const auto& source, Number) { return concat(source, source); }, twice);
  add("merge", [](const auto& source, Number) { return merge(source, source); }, twice);
  add("zip", [](const auto& source, Number) { return zip(std::plus<>(), source, source); }, twice);
  add("first", [](const auto& source, Number) { return first(source, source); });
  add("combine_latest", [](const auto& source, Number) {
    return combine_latest(std::plus<>(), just(Number{0}), source);
  });
  add("switch_map", switch_map([](Number x) { return just(x, x); }), twice);
  add("flat_map_sequential", flat_map_sequential([](Number x) { return Flux<Number>(just(x, x)); }),
      twice);
  add("share", share());
  add("cache", cache());
  add("replay", [](const auto& source, Number) { return (source | replay(64)).auto_connect(); });
  add("group_by", [](const auto& source, Number) {
    return source | group_by(is_even) | flat_map([](auto group) { return group; });
  });
}

void add_recoveries() {
  add("on_error_return",
      [](const auto& source, Number) { return concat(source, failure()) | on_error_return(0); });
  add("on_error_resume", [](const auto& source, Number) {
    return failure() | on_error_resume([source](const Error&) { return source; });
  });
  add("on_error_map", on_error_map([](const Error& cause) { return cause; }));
  // These three subscribe once for each item.
  add(
      "retry",
      [](const auto& source, Number n) {
        return concat(source | take(1), failure()) | retry(n - 1) | on_error_return(0) | count();
      },
      [](Number n) { return n + 1; });
  add(
      "repeat",
      [](const auto& source, Number n) { return source | take(1) | repeat(n - 1) | count(); },
      the_count);
  add(
      "repeat_when_empty",
      [](const auto& source, Number n) {
        return source | take(0) | repeat_when_empty(n - 1) | on_error_return(1);
      },
      just_one);
}

void add_flow_control() {
  add("timeout",
      [](const auto& source, Number, Scheduler& clock) { return source | timeout(1s, clock); });
  add("take_by_time",
      [](const auto& source, Number, Scheduler& clock) { return source | take(1s, clock); });
  add("skip_by_time",
      [](const auto& source, Number, Scheduler& clock) { return source | skip(0s, clock); });
  add("delay_elements", [](const auto& source, Number, Scheduler& clock) {
    return source | delay_elements(1us, clock);
  });
  add(
      "buffer_timeout",
      [](const auto& source, Number, Scheduler& clock) {
        return source | buffer_timeout(64, 1s, clock) | map(size_of);
      },
      the_count);
  add(
      "sample",
      [](const auto& source, Number, Scheduler& clock) { return source | sample(1s, clock); },
      the_last);
  add("on_backpressure_buffer", on_backpressure_buffer());
  add("on_backpressure_drop", on_backpressure_drop());
  add("on_backpressure_latest", on_backpressure_latest());
  add("limit_rate", limit_rate(32));
  add("subscribe_on", subscribe_on(schedulers::single()));
  add("publish_on", publish_on(schedulers::single()));
  add("parallel", parallel(2, schedulers::parallel(), map(opaque)));
}

}  // namespace

void add_operator_cases() {
  add_sources();
  add_transforms();
  add_summaries();
  add_combinations();
  add_recoveries();
  add_flow_control();
}

}  // namespace tandem::bench
