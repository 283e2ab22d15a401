#include "steps.hpp"

namespace tandem::blocking {

namespace step = spec::step;

void Interpreter::answer(Exchange& exchange, const app::Phases& route) {
  const app::Random random = app_.next_random();
  run_all(exchange.context(), route.before, random.fork(0));
  if (route.in_parts.empty()) return exchange.send(app::filler_reply(route.reply_size));
  exchange.start({.content_type = route.content_type});
  for (std::size_t index = 0; index < route.in_parts.size(); ++index) {
    write(exchange, route.in_parts[index], random.fork(1).fork(index));
  }
}

void Interpreter::run_all(wait::Context& context, std::span<const spec::Step> steps,
                          app::Random random) {
  for (std::size_t index = 0; index < steps.size(); ++index) {
    run(context, steps[index], random.fork(index));
  }
}

void Interpreter::run(wait::Context& context, const spec::Step& step, app::Random random) {
  const auto* block = std::get_if<step::Block>(&step.action);
  if (block != nullptr && block->offload) {
    context.offload([&] {
      app::trace(app_, step, random);
      app::block_thread(random.draw(block->time));
    });
    return app::fail_by_chance(step, random);
  }
  app::trace(app_, step, random);
  const app::Overloaded cases{
      [&](const step::Block& held) { app::block_thread(random.draw(held.time)); },
      [&](const step::Cpu& cpu) { app::compute(random.draw(cpu.time)); },
      [&](const step::Wait& wait) { context.sleep(random.draw(wait.time)); },
      [&](const step::Use& use) {
        const wait::Lease unit = context.lease(app_.resource(use.resource));
        context.sleep(random.draw(use.time));
      },
      [&](const step::Parallel& parallel) {
        context.run_parallel(parallel.branches.size(), [&](wait::Context& own, std::size_t index) {
          run_all(own, parallel.branches[index], random.fork(index));
        });
      },
      [&](const step::Repeat& repeat) {
        for (std::uint64_t turn = 0; turn < repeat.count; ++turn) {
          run_all(context, repeat.steps, random.fork(turn));
        }
      },
      [&](const step::Send& send) { send_(context, send); },
      [&](const step::Query& query) { query_(context, query, random); },
      [&](const step::Call&) { call(context, step, random); },
      [](const app::OutputStep auto&) {}};
  std::visit(cases, step.action);
  app::fail_by_chance(step, random);
}

void Interpreter::call(wait::Context& context, const spec::Step& step, app::Random random) {
  const auto& call = std::get<step::Call>(step.action);
  app::UpstreamCall upstream(step, random);
  try {
    while (!app::UpstreamCall::is_done(ask(context, upstream, call.retries))) {
      context.sleep(call.poll.value_or(app::Duration::zero()));
    }
  } catch (const std::exception&) {
    if (!call.fallback) throw app::UpstreamCall::failure(std::current_exception());
  }
}

web::Response Interpreter::ask(wait::Context& context, app::UpstreamCall& upstream,
                               unsigned retries) {
  for (;; --retries) {
    try {
      return client_->retrieve(context, upstream.next_request());
    } catch (const std::exception&) {
      if (retries == 0) throw;
    }
  }
}

void Interpreter::write(Exchange& exchange, const spec::Step& step, app::Random random) {
  run(exchange.context(), step, random);
  const app::Overloaded cases{[&](const step::Write& part) {
                                for (std::uint64_t at = 0; at < part.size;
                                     at += app::largest_part) {
                                  exchange.write(app::filler(at, part.size));
                                }
                              },
                              [&](const step::Stream& events) { stream(exchange, events); },
                              [&](const step::Flush&) { exchange.flush(); },
                              [](const step::Reply&) {},  // Never among parts.
                              [](const app::WorkStep auto&) {}};
  std::visit(cases, step.action);
}

void Interpreter::stream(Exchange& exchange, const step::Stream& events) {
  const std::uint64_t parts = app::parts_of_event(events.size);
  for (std::uint64_t item = 0; item < events.items; ++item) {
    if (item > 0 && events.interval > app::Duration::zero()) {
      exchange.flush();
      exchange.context().sleep(events.interval);
    }
    for (std::uint64_t part = 0; part < parts; ++part) {
      exchange.write(app::event_part(app_, events.size, part));
    }
  }
}

}  // namespace tandem::blocking
