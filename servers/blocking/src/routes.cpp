#include "tandem/blocking/routes.hpp"

#include "steps.hpp"
#include "tandem/app/authorisation.hpp"

namespace tandem::blocking {
namespace {

Router::Handler delayed(app::Delayed (*delay_of)(const app::Request&)) {
  return [delay_of](Exchange& exchange) {
    const app::Delayed delay = delay_of(exchange.request());
    exchange.context().sleep(delay.wait);
    exchange.send(delay.reply());
  };
}

/// It gathers before it answers, since many clients read nothing until they have sent all.
void echo(Exchange& exchange) {
  const app::ReplyHead head{.content_type = app::binary};
  const std::size_t most = exchange.request().may_gather;
  Bytes part = exchange.read(most);
  if (part.size() < most) return exchange.send({head, std::move(part)});
  exchange.start(head, app::body_length(exchange.request()));
  for (; !part.empty(); part = exchange.read()) exchange.write(std::move(part));
}

Router::Filter authorisation(app::Application& app) {
  const auto authoriser = std::make_shared<app::Authoriser>(app);
  return [authoriser](Exchange& exchange, const Router::Handler& next) {
    const auto* rule = authoriser->rule_for(exchange.request());
    if (rule == nullptr) return next(exchange);
    exchange.context().sleep(authoriser->lookup_time(exchange.request()));
    auto refusal = authoriser->refusal(*rule, exchange.request());
    refusal ? exchange.send(std::move(*refusal)) : next(exchange);
  };
}

}  // namespace

Router make_router(app::Application& app, const Extensions& extensions) {
  const auto interpreter = std::make_shared<Interpreter>(app, extensions);
  const auto steps = [interpreter](const app::Phases& phases) {
    return [interpreter, phases](Exchange& exchange) { interpreter->answer(exchange, phases); };
  };
  const auto stream = [interpreter](Exchange& exchange) {
    const spec::step::Stream events = app::stream_of(exchange.request());
    exchange.start({.content_type = app::event_stream});
    interpreter->stream(exchange, events);
  };
  return app::route_table<Side>(app, {steps, delayed, echo, stream, authorisation}, extensions);
}

StepRunner make_step_runner(app::Application& app) {
  const auto interpreter = std::make_shared<Interpreter>(app);
  return [interpreter, &app](wait::Context& context, const spec::Steps& steps) {
    interpreter->run_all(context, steps, app.next_random());
  };
}

}  // namespace tandem::blocking
