#pragma once

#include <functional>
#include <vector>

#include "tandem/app/builtin.hpp"
#include "tandem/app/files.hpp"
#include "tandem/app/router.hpp"
#include "tandem/app/work.hpp"

namespace tandem::app {

/// What the optional parts of the server add to one side, whose steps wait on a `Waits` and give
/// a `Done`.
template <class Side, class Waits, class Done>
struct Extensions {
  /// Called in turn. Their routes come after the service's and before the built-in ones.
  std::vector<std::function<void(Router<Side>&)>> routes;
  std::function<Done(Waits&, const spec::step::Query&, const Random&)> query;
  std::function<Done(Waits&, const spec::step::Send&)> send;
};

/// The handlers that wait, which each side writes in its own style.
template <class Side>
struct WaitingHandlers {
  using Handler = typename Router<Side>::Handler;

  std::function<Handler(const Phases&)> steps;
  Handler (*delayed)(Delayed (*delay_of)(const Request&));
  Handler echo;
  Handler stream;
  typename Router<Side>::Filter (*authorisation)(Application&);
};

/// The same for every model: the service's routes, those that `extensions` add, and the built-in
/// ones, all behind the authorisation filter.
template <class Side>
Router<Side> route_table(Application& app, const WaitingHandlers<Side>& waiting,
                         const auto& extensions) {
  const spec::ServerSpec& server = app.spec();
  require_runners(server.service, extensions.query != nullptr, extensions.send != nullptr);
  Router<Side> router;
  for (const spec::ServedRoute& route : server.service.routes) {
    const Phases phases(route.steps);
    router.add({route.method, route.path}, waiting.steps(phases), phases.handling);
  }
  for (const auto& add_routes : extensions.routes) add_routes(router);
  router.add_reply(get("/plaintext"), plaintext_reply, Handling::instant)
      .add_reply(get("/json"), json_reply, Handling::instant)
      .add_reply(get("/bytes/{n}"), bytes_reply, Handling::instant)
      .add_reply(get("/cpu/{us}"), cpu_reply)
      .add_reply(get("/stats"), [&app](const Request&) {
        return Reply{{.content_type = json_text}, app.stats_json()};
      });
  if (!server.files.empty()) {
    router.add_reply(get("/files/**"), FileRoute(server.files, server.file_mode));
  }
  router.add(get("/delay/{ms}"), waiting.delayed(delay_of))
      .add(get("/backend"), waiting.delayed(upstream_delay_of))
      .add(post("/echo"), waiting.echo, Handling::reads_body)
      .add(get("/stream"), waiting.stream);
  if (!server.service.authorisation.rules.empty()) router.filter(waiting.authorisation(app));
  return router;
}

}  // namespace tandem::app
