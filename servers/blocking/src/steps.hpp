#pragma once

#include <optional>
#include <span>

#include "tandem/blocking/routes.hpp"
#include "tandem/web/blocking_client.hpp"

namespace tandem::blocking {

/// Runs a route's steps as straight-line code. servers/reactive/src/steps.hpp is its twin.
class Interpreter {
 public:
  explicit Interpreter(app::Application& app, const Extensions& extensions = {})
      : app_(app), query_(extensions.query), send_(extensions.send), client_(app.upstream()) {}

  void answer(Exchange& exchange, const app::Phases& route);
  void stream(Exchange& exchange, const spec::step::Stream& events);
  void run_all(wait::Context& context, std::span<const spec::Step> steps, app::Random random);

 private:
  void run(wait::Context& context, const spec::Step& step, app::Random random);
  void write(Exchange& exchange, const spec::Step& step, app::Random random);
  void call(wait::Context& context, const spec::Step& step, app::Random random);
  web::Response ask(wait::Context& context, app::UpstreamCall& upstream, unsigned retries);

  app::Application& app_;
  decltype(Extensions::query) query_;
  decltype(Extensions::send) send_;
  std::optional<web::BlockingClient> client_;
};

}  // namespace tandem::blocking
