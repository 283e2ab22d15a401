#include "catalogue.hpp"

#include <algorithm>

#include "list_model.hpp"
#include "tandem/flux/all.hpp"

namespace tandem::flux::test {
namespace {

using namespace std::chrono_literals;

template <class S>
Fused fused(const S& source) {
  return {{}, [source] {
            // NOLINTNEXTLINE(modernize-make-shared): a cursor cannot be moved
            const std::shared_ptr<detail::CursorOf<S>> cursor(new auto(S(source).cursor()));
            return Fused::Cursor{[cursor](const std::function<bool(Counted&&)>& sink,
                                          const std::function<bool()>& halted) {
                                   return cursor->drain(sink, halted);
                                 },
                                 [cursor] { return cursor->finished(); }};
          }};
}

/// `pipeline(source)` is built once on a Flux, and once on a synchronous source.
template <class Pipeline>
Entry fusing(std::string name, const Pipeline& pipeline, Model model) {
  return {std::move(name), std::move(model),
          [pipeline](const Items& in, Scheduler& /*unused*/) -> Items { return pipeline(in); },
          [pipeline](const Fused& in) { return fused(pipeline(in)); }};
}

template <class F>
Entry fusing(std::string name, const Operator<F>& op, Model model) {
  return fusing(std::move(name), [op](const auto& in) { return in | op; }, std::move(model));
}

Entry plain(std::string name, std::function<Items(Items, Scheduler&)> apply, Model model = same) {
  return {std::move(name), std::move(model), std::move(apply)};
}

template <class F>
Entry plain(std::string name, const Operator<F>& op, Model model = same) {
  return plain(
      std::move(name),
      [op](Items in, Scheduler& /*unused*/) -> Items { return std::move(in) | op; },
      std::move(model));
}

Entry unordered(Entry entry) {
  entry.ordered = false;
  return entry;
}

Entry recovering(Entry entry) {
  entry.passes_errors = false;
  return entry;
}

/// A source, made from the list of its input.
Entry source(std::string name, std::function<Items(Ints, Scheduler&)> make, Model model = same) {
  const auto apply = [make = std::move(make)](Items in, Scheduler& scheduler) -> Items {
    return std::move(in) | collect_list() | flat_map([make, &scheduler](std::vector<Counted> list) {
             return make(Ints(list.begin(), list.end()), scheduler);
           });
  };
  return plain(std::move(name), apply, std::move(model));
}

constexpr auto both = [](int x) { return just(Counted(x), Counted(x + 1)); };

Items by_demand(const Ints& v, Scheduler& /*unused*/) {
  return create<Counted>([v](const FluxSink<Counted>& sink) {
    sink.on_request([v, sink, sent = std::size_t{0}](Demand n) mutable {
      while (n-- > 0 && sent < v.size()) sink.next(v[sent++]);
      if (sent == v.size()) sink.complete();
    });
  });
}

Items submitted(const Ints& v, Scheduler& scheduler) {
  const auto publisher = std::make_shared<SubmissionPublisher<Counted>>(scheduler, unbounded);
  const Items feed = create<Counted>([v, publisher](const FluxSink<Counted>& sink) {
    for (const int x : v) publisher->submit(x);
    publisher->close();
    sink.complete();
  });
  return merge(Items(publisher->flux()), feed);
}

Items processed(Items in, Scheduler& /*unused*/) {
  return defer([in = std::move(in)]() -> Items {
    const Processor<Counted, Counted> processor([](Items items) { return items; });
    const Disposable feed = in | subscribe_with(processor);
    return Items(processor) | do_finally([feed] { feed.dispose(); });
  });
}

std::vector<Entry> sources() {
  return {
      source("from", [](const Ints& v, Scheduler&) { return list_of(v); }),
      source(
          "just", [](const Ints&, Scheduler&) { return both(1); },
          [](const Ints&) { return Ints{1, 2}; }),
      source(
          "empty", [](const Ints&, Scheduler&) { return empty<Counted>(); }, nothing),
      source(
          "range", [](const Ints& v, Scheduler&) { return range(0, v.size()) | map(counted); },
          indices),
      source("generate",
             [](const Ints& v, Scheduler&) {
               return generate([v, i = std::size_t{0}]() mutable {
                 return i < v.size() ? std::optional<Counted>(v[i++]) : std::nullopt;
               });
             }),
      source(
          "from_callable",
          [](const Ints& v, Scheduler&) { return from_callable([v] { return sum(v); }); }, total),
      source(
          "ready_mono", [](const Ints& v, Scheduler&) { return Mono<Counted>::just(sum(v)); },
          total),
      source("create", by_demand),
      source(
          "create_mono",
          [](const Ints& v, Scheduler&) {
            return create_mono<Counted>([v](MonoSink<Counted> sink) { sink.success(sum(v)); });
          },
          total),
      source(
          "delay",
          [](const Ints& v, Scheduler& s) {
            return delay(1us, s) | map([v](Unit) { return sum(v); });
          },
          total),
      source(
          "interval",
          [](const Ints& v, Scheduler& s) {
            return interval(1us, s) | take(std::ssize(v)) | map(counted) | on_backpressure_buffer();
          },
          indices),
      source("submission_publisher", submitted),
      plain("defer", [](const Items& in, Scheduler&) { return defer([in] { return in; }); }),
      plain("defer_contextual",
            [](const Items& in, Scheduler&) {
              return defer_contextual([in](const Context&) { return in; });
            }),
      plain("using_when",
            [](const Items& in, Scheduler& s) {
              return using_when(
                  spaced(list_of({1}), s), [in](const Counted&) { return in; },
                  [&s](const Counted&) { return spaced(list_of({1}), s); });
            }),
      plain("processor", processed),
  };
}

std::vector<Entry> transforms() {
  return {
      fusing("map", map([](int x) { return add(x, x); }), doubled),
      fusing("filter", filter(odd), each([](int x) { return odd(x) ? Ints{x} : Ints{}; })),
      fusing("flat_map_fused", flat_map(both), with_next),
      fusing("concat_map_fused", concat_map(both), with_next),
      fusing("flat_map_iterable",
             flat_map_iterable([](int x) { return std::vector<Counted>(x % 3, x); }),
             each([](int x) { return Ints(x % 3, x); })),
      fusing("distinct", distinct([](int x) { return x; }), firsts),
      fusing("distinct_until_changed", distinct_until_changed(), changes),
      fusing("sort", sort(), in_order),
      fusing("scan", scan(add), running_sums),
      fusing("scan_seeded", scan(Counted(1), add),
             [](Ints v) { return v.insert(v.begin(), 1), running_sums(v); }),
      recovering(fusing("take", take(3), [](const Ints& v) { return head(v, 3); })),
      recovering(fusing("take_none", take(0), nothing)),
      recovering(fusing("next", next(), [](const Ints& v) { return head(v, 1); })),
      recovering(fusing(
          "take_while", take_while(small),
          [](const Ints& v) { return Ints(v.begin(), std::ranges::find_if_not(v, small)); })),
      recovering(fusing(
          "take_until", take_until(odd),
          [](const Ints& v) { return head(v, std::ranges::find_if(v, odd) - v.begin() + 1); })),
      fusing("take_last", take_last(3), [](const Ints& v) { return tail(v, 3); }),
      fusing("start_with", start_with(7), [](Ints v) { return v.insert(v.begin(), 7), v; }),
      fusing("skip", skip(2),
             [](const Ints& v) { return Ints(v.begin() + std::ssize(head(v, 2)), v.end()); }),
      fusing(
          "buffer", [](const auto& in) { return in | buffer(3) | map(sum); }, sums_of_three),
      plain(
          "buffer_timeout",
          [](const Items& in, Scheduler& s) { return in | buffer_timeout(3, 1000h, s) | map(sum); },
          sums_of_three),
      plain("buffer_timeout_due",
            [](const Items& in, Scheduler& s) {
              return in | buffer_timeout(3, 1us, s) | flat_map_iterable(detail::Identity{});
            }),
      plain(
          "window",
          [](const Items& in, Scheduler&) {
            return in | window(3) |
                   concat_map([](Items part) -> Items { return std::move(part) | reduce(add); });
          },
          sums_of_three),
      plain("context_write", context_write([](const Context& c) { return c.with(Counted(1)); })),
      fusing("default_if_empty", default_if_empty(7), or_seven),
      fusing("do_on_next", do_on_next([](int /*x*/) {}), same),
      plain("switch_if_empty", switch_if_empty(list_of({7})), or_seven),
      plain("do_finally", do_finally([] {})),
      plain("then", then(list_of({1, 2})), [](const Ints&) { return Ints{1, 2}; }),
  };
}

std::vector<Entry> summaries() {
  const auto last = [](const Ints& v) { return v.empty() ? v : Ints{v.back()}; };
  return {
      fusing("reduce", reduce(add), [=](const Ints& v) { return last(running_sums(v)); }),
      fusing("reduce_seeded", reduce(Counted(0), add), total),
      fusing(
          "count", [](const auto& in) { return in | count() | map(counted); },
          [](const Ints& v) { return Ints{counted(v.size())}; }),
      fusing("min", min(), [](const Ints& v) { return head(in_order(v), 1); }),
      fusing("max", max(), [=](const Ints& v) { return last(in_order(v)); }),
      fusing("collect", collect(Counted(0), [](Counted& all, int x) { all = add(all, x); }), total),
      plain(
          "sample", [](const Items& in, Scheduler& s) { return in | sample(1000h, s); }, last),
      fusing(
          "collect_list", [](const auto& in) { return in | collect_list() | map(sum); }, total),
      fusing(
          "collect_map",
          [](const auto& in) {
            return in | collect_map([](int x) { return x; }) |
                   map([](const auto& table) { return counted(table.size()); });
          },
          [](const Ints& v) { return Ints{counted(firsts(v).size())}; }),
      recovering(fusing(
          "all", [](const auto& in) { return in | all(small) | map(counted); },
          [](const Ints& v) { return Ints{std::ranges::all_of(v, small)}; })),
      recovering(fusing(
          "any", [](const auto& in) { return in | any(odd) | map(counted); },
          [](const Ints& v) { return Ints{std::ranges::any_of(v, odd)}; })),
  };
}

/// Inner sources of one type, so that flat_map and concat_map are each compiled once.
std::function<Items(int)> inner_on(Scheduler* scheduler) {
  return [scheduler](int x) {
    const Items pair = x % 3 == 0 ? list_of({x, x + 1}) : Items(both(x));
    return scheduler != nullptr ? spaced(pair, *scheduler) : pair;
  };
}

std::vector<Entry> combinations() {
  return {
      fusing(
          "concat", [](const auto& in) { return concat(in, in); }, twice),
      unordered(fusing(
          "merge", [](const auto& in) { return merge(in, in); }, twice)),
      fusing(
          "zip", [](const auto& in) { return zip(add, in, in); }, doubled),
      plain(
          "zip_list",
          [](const Items& in, Scheduler&) { return zip(std::vector{in, in}) | map(sum); }, doubled),
      plain("first", [](const Items& in, Scheduler&) { return first(never<Counted>(), in); }),
      unordered(plain("flat_map", flat_map(inner_on(nullptr), 2, 2), with_next)),
      unordered(plain(
          "flat_map_async",
          [](const Items& in, Scheduler& s) { return in | flat_map(inner_on(&s), 3); }, with_next)),
      unordered(plain("flat_map_monos",
                      [](const Items& in, Scheduler& s) {
                        return in | flat_map([&s](int x) {
                                 const auto ready = Mono<Counted>::just(x);
                                 return odd(x) ? ready : Mono<Counted>(ready | subscribe_on(s));
                               });
                      })),
      plain("flat_map_sequential", flat_map_sequential(inner_on(nullptr), 2, 2), with_next),
      plain(
          "flat_map_sequential_async",
          [](const Items& in, Scheduler& s) { return in | flat_map_sequential(inner_on(&s), 3); },
          with_next),
      // Which items a switch cuts off depends on timing, so only the last inner source has any.
      plain("switch_map",
            [](const Items& in, Scheduler& s) {
              const std::function<Items(int)> inner = [in](int x) {
                return x == 2 ? in : never<Counted>();
              };
              return spaced(list_of({0, 1, 2}), s) | switch_map(inner);
            }),
      plain(
          "combine_latest",
          [](const Items& in, Scheduler&) {
            return combine_latest(std::vector{list_of({0}), in}) | map(sum);
          },
          each([](int x) { return Ints{add(0, x)}; })),
      plain("cache", [](const Items& in,
                        Scheduler&) { return defer([in]() -> Items { return in | cache(); }); }),
      plain("replay",
            [](const Items& in, Scheduler&) {
              return defer([in]() -> Items { return (in | replay(2)).auto_connect(); });
            }),
      plain("concat_map", concat_map(inner_on(nullptr)), with_next),
      plain(
          "concat_map_async",
          [](const Items& in, Scheduler& s) { return in | concat_map(inner_on(&s)); }, with_next),
      unordered(plain("group_by",
                      [](const Items& in, Scheduler&) {
                        return in | group_by(odd, 4) | flat_map([](Items group) { return group; });
                      })),
      plain("share", [](const Items& in,
                        Scheduler&) { return defer([in]() -> Items { return in | share(); }); }),
      unordered(plain("parallel",
                      [](const Items& in, Scheduler& s) {
                        return in | parallel(3, s, [](Items rail) { return rail; });
                      })),
  };
}

std::vector<Entry> recoveries() {
  return {
      recovering(plain(
          "on_error_return",
          [](const Items& in, Scheduler&) { return then_failing(in) | on_error_return(9); },
          [](Ints v) { return v.push_back(9), v; })),
      plain(
          "on_error_resume",
          [](const Items& in, Scheduler&) {
            return then_failing(in) | on_error_resume([in](const Error&) { return in; });
          },
          twice),
      plain("on_error_map", on_error_map([](const Error&) { return Boom(); })),
      recovering(plain(
          "retry",
          [](const Items& in, Scheduler& s) {
            const Items retried = then_failing(in) | retry(1, {.first = 1us}, s);
            return retried | on_error_resume([](const Error&) { return Items(); });
          },
          twice)),
      plain("repeat", repeat(1), twice),
      plain(
          "repeat_when_empty",
          [](const Items& in, Scheduler&) {
            return Items(in | repeat_when_empty(2)) | on_error_return<ExhaustedError>(7);
          },
          or_seven),
      plain("timeout", [](const Items& in, Scheduler& s) { return in | timeout(1000h, s); }),
      plain("timeout_fallback",
            [](const Items& in, Scheduler& s) {
              return Items(never<Counted>()) | timeout(1us, s, in);
            }),
  };
}

std::vector<Entry> flow_control() {
  return {
      plain("take_by_time", [](const Items& in, Scheduler& s) { return in | take(1000h, s); }),
      plain("skip_by_time", [](const Items& in, Scheduler& s) { return in | skip(0s, s); }),
      plain("delay_elements", spaced),
      plain("on_backpressure_buffer", on_backpressure_buffer()),
      plain("on_backpressure_drop",
            [](const Items& in, Scheduler&) {
              return Items(in | on_backpressure_drop()) | on_backpressure_buffer();
            }),
      plain("on_backpressure_latest",
            [](const Items& in, Scheduler&) {
              return Items(in | on_backpressure_latest()) | on_backpressure_buffer();
            }),
      plain("limit_rate", limit_rate(2)),
      plain("subscribe_on", [](const Items& in, Scheduler& s) { return in | subscribe_on(s); }),
      plain("publish_on", [](const Items& in, Scheduler& s) { return in | publish_on(s, 4); }),
  };
}

}  // namespace

const std::vector<Entry>& catalogue() {
  static const std::vector<Entry> entries = [] {
    std::vector<Entry> joined;
    for (const auto part :
         {sources, transforms, summaries, combinations, recoveries, flow_control}) {
      std::ranges::copy(part(), std::back_inserter(joined));
    }
    return joined;
  }();
  return entries;
}

Fused fused_list(const Ints& values) { return fused(from(values) | map(counted)); }
Items erased(const Fused& source) { return source; }
Items list_of(const Ints& values) { return erased(fused_list(values)); }
Items then_failing(Items source) {
  return concat(std::move(source), Items(error<Counted>(Boom())));
}
Items sorted(Items source) { return std::move(source) | sort(); }

Items spaced(Items source, Scheduler& scheduler) {
  return std::move(source) | delay_elements(1us, scheduler);
}

Items Watch::over(Items source) const {
  return defer([counts = counts_, source = std::move(source)] {
    ++counts->started;
    ++counts->open;
    return source |
           do_on_request([counts](Demand n) { detail::add_demand(counts->requested, n); }) |
           do_finally([counts] { --counts->open; });
  });
}

Items Manual::source() {
  return over(create<Counted>([this](const FluxSink<Counted>& given) {
    sink = std::make_shared<FluxSink<Counted>>(given);
  }));
}

}  // namespace tandem::flux::test
