#include "steps.hpp"

#include "tandem/flux/operators/concat.hpp"
#include "tandem/flux/operators/concat_map.hpp"
#include "tandem/flux/operators/filter.hpp"
#include "tandem/flux/operators/flat_map.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/operators/on_error.hpp"
#include "tandem/flux/operators/publish_on.hpp"
#include "tandem/flux/operators/repeat.hpp"
#include "tandem/flux/operators/retry.hpp"
#include "tandem/flux/operators/subscribe_on.hpp"
#include "tandem/flux/operators/then.hpp"
#include "tandem/flux/sources/defer.hpp"
#include "tandem/flux/sources/delay.hpp"
#include "tandem/flux/sources/generate.hpp"
#include "tandem/flux/sources/just.hpp"
#include "tandem/flux/sources/range.hpp"
#include "tandem/loop/and_then.hpp"
#include "tandem/loop/waits.hpp"

namespace tandem::reactive {

namespace step = spec::step;

namespace {

Mono<> done() { return Mono<>::just({}); }

auto indices(std::uint64_t count) { return flux::range(std::uint64_t{0}, count); }

}  // namespace

Mono<> pause(loop::Loop& loop, app::Duration time) {
  return time > app::Duration::zero() ? flux::delay(time, loop) : done();
}

Mono<Response> Interpreter::answer(loop::Loop& loop, const app::Phases& route) {
  const app::Random random = app_.next_random();
  return loop::and_then(run_all(loop, route.before, random.fork(0)), [=, this, &loop](Unit) {
    if (route.in_parts.empty()) return Mono<Response>::just(app::filler_reply(route.reply_size));
    Flux<Bytes> parts =
        indices(route.in_parts.size()) | flux::concat_map([=, this, &loop](std::uint64_t index) {
          return write(loop, route.in_parts[index], random.fork(1).fork(index));
        });
    return Mono<Response>::just(
        {{.content_type = route.content_type}, {.items = std::move(parts), .gathers = true}});
  });
}

Mono<> Interpreter::run_all(loop::Loop& loop, std::span<const spec::Step> steps,
                            app::Random random) {
  if (steps.empty()) return done();
  if (steps.size() == 1) return run(loop, steps[0], random.fork(0));
  return indices(steps.size()) | flux::concat_map([=, this, &loop](std::uint64_t index) {
           return run(loop, steps[index], random.fork(index));
         }) |
         flux::then();
}

Mono<> Interpreter::run(loop::Loop& loop, const spec::Step& step, app::Random random) {
  if (step.fail_share == 0) return start(loop, step, random);
  return start(loop, step, random) |
         flux::map([&step, random](Unit) { app::fail_by_chance(step, random); });
}

Mono<> Interpreter::start(loop::Loop& loop, const spec::Step& step, app::Random random) {
  const auto* block = std::get_if<step::Block>(&step.action);
  if (block != nullptr && block->offload) {
    return flux::from_callable([=, this, &step] {
             app::trace(app_, step, random);
             app::block_thread(random.draw(block->time));
           }) |
           flux::subscribe_on(app_.offload_pool()) | flux::publish_on(loop, 1);
  }
  app::trace(app_, step, random);
  const app::Overloaded cases{
      [&](const step::Block& held) {
        app::block_thread(random.draw(held.time));
        return done();
      },
      [&](const step::Cpu& cpu) {
        app::compute(random.draw(cpu.time));
        return done();
      },
      [&](const step::Wait& wait) { return pause(loop, random.draw(wait.time)); },
      [&](const step::Use& use) -> Mono<> {
        return loop::lease(loop, app_.resource(use.resource)) |
               flux::concat_map([&loop, time = random.draw(use.time)](wait::Lease unit) {
                 return pause(loop, time) |
                        flux::map([unit = std::move(unit)](Unit) mutable { unit.release(); });
               });
      },
      [&](const step::Parallel& parallel) -> Mono<> {
        const auto branch = [this, &loop, &parallel, random](std::uint64_t index) {
          return run_all(loop, parallel.branches[index], random.fork(index));
        };
        return indices(parallel.branches.size()) | flux::flat_map(branch, flux::unbounded) |
               flux::then();
      },
      [&](const step::Repeat& repeat) -> Mono<> {
        const auto once = [this, &loop, &repeat, random](std::uint64_t turn) {
          return run_all(loop, repeat.steps, random.fork(turn));
        };
        return indices(repeat.count) | flux::concat_map(once) | flux::then();
      },
      [&](const step::Send& send) { return send_(loop, send); },
      [&](const step::Query& query) { return query_(loop, query, random); },
      [&](const step::Call&) { return call(loop, step, random); },
      [](const app::OutputStep auto&) { return done(); }};
  return std::visit(cases, step.action);
}

Mono<> Interpreter::call(loop::Loop& loop, const spec::Step& step, app::Random random) {
  const auto& call = std::get<step::Call>(step.action);
  return ask(loop, step, random) | flux::then() |
         flux::on_error_resume([&call](const flux::Error& error) {
           return call.fallback ? done() : Mono<>::error(app::UpstreamCall::failure(error));
         });
}

Mono<web::Response> Interpreter::ask(loop::Loop& loop, const spec::Step& step, app::Random random) {
  const auto& call = std::get<step::Call>(step.action);
  if (call.retries == 0 && !call.poll) {
    return client_->retrieve(loop, app::UpstreamCall(step, random).next_request());
  }
  const auto upstream = std::make_shared<app::UpstreamCall>(step, random);
  const auto pause_between_polls = [&call](std::int64_t) {
    return call.poll.value_or(app::Duration::zero());
  };
  return flux::defer(
             [=, this, &loop] { return client_->retrieve(loop, upstream->next_request()); }) |
         flux::retry(call.retries) | flux::filter(app::UpstreamCall::is_done) |
         flux::repeat_when_empty(flux::unbounded, pause_between_polls, loop);
}

Flux<Bytes> Interpreter::write(loop::Loop& loop, const spec::Step& step, app::Random random) {
  const app::Overloaded cases{
      [](const step::Write& part) -> Flux<Bytes> {
        return indices((part.size + app::largest_part - 1) / app::largest_part) |
               flux::map([&part](std::uint64_t index) {
                 return app::filler(index * app::largest_part, part.size);
               });
      },
      [this, &loop](const step::Stream& events) { return stream(loop, events); },
      [](const step::Flush&) -> Flux<Bytes> { return flux::just(Bytes()); },
      [](const step::Reply&) { return Flux<Bytes>(); },  // Never among parts.
      [](const app::WorkStep auto&) { return Flux<Bytes>(); }};
  return run(loop, step, random) |
         flux::concat_map([cases, &step](Unit) { return std::visit(cases, step.action); });
}

Flux<Bytes> Interpreter::stream(loop::Loop& loop, const step::Stream& events) {
  const std::uint64_t parts = app::parts_of_event(events.size);
  const auto part = [this, size = events.size, parts](std::uint64_t index) {
    return app::event_part(app_, size, parts == 1 ? 0 : index % parts);
  };
  if (events.interval == app::Duration::zero()) {
    const std::uint64_t most_items = std::numeric_limits<std::int64_t>::max() / parts;
    return indices(std::min(events.items, most_items) * parts) | flux::map(part);
  }
  return indices(events.items) | flux::concat_map([=, &loop](std::uint64_t item) -> Flux<Bytes> {
           const auto event = indices(parts) | flux::map(part);
           if (item == 0) return event;
           const auto flush = flux::just(Bytes());
           return flux::concat(flush, flux::delay(events.interval, loop) |
                                          flux::concat_map([event](Unit) { return event; }));
         });
}

}  // namespace tandem::reactive
