#include "service.hpp"
#include "tandem/app/work.hpp"
#include "tandem/flux/operators/flat_map.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/operators/on_error.hpp"
#include "tandem/flux/operators/then.hpp"
#include "tandem/flux/sources/from.hpp"
#include "tandem/loop/and_then.hpp"
#include "tandem/messaging/http.hpp"
#include "tandem/web/reactive_client.hpp"

namespace tandem::messaging {
namespace {

using reactive::Response;

/// Consumers that share one loop. blocking.cpp is its twin.
class ReactiveService final : public MessagingService {
 public:
  explicit ReactiveService(const app::BackendContext& server) : MessagingService(server) {
    start(server, [this](const spec::Binding& binding) {
      return reactive_function([this, &binding](Message input) {
        return after_steps(*loop_, binding, std::move(input)) |
               flux::map([this, &binding](Message m) { return result_of(binding, std::move(m)); });
      });
    });
  }
  ~ReactiveService() { stop(); }

  Mono<> send(loop::Loop& loop, const spec::step::Send& step) {
    const Journal::Ticket ticket = journal_.next_ticket();
    Message message = Journal::message_for(ticket, step.size);
    return (chained() ? pass_on(loop, step.destination, std::move(message))
                      : bridge(*streams_, loop, step.destination, std::move(message))) |
           flux::map([this, ticket, &step](Unit) { journal_.sent(ticket, step.destination); });
  }

  void add_routes(reactive::Router& router) {
    for (const spec::Binding& binding : spec_.bindings) {
      if (chained()) add(router, app::post(hop_path(binding)), binding, &ReactiveService::hop);
      if (binding.route.empty()) continue;
      work_of(binding) ? add(router, route_of(binding), binding, &ReactiveService::answer)
                       : serve(router, binding.route, *streams_, binding.name, app_.offload_pool());
    }
  }

 private:
  using Finish = Mono<Response> (ReactiveService::*)(reactive::Exchange&, const spec::Binding&,
                                                     Message);

  Mono<Message> after_steps(loop::Loop& loop, const spec::Binding& binding, Message input) {
    return run_steps_(loop, work_of(binding)->steps) |
           flux::map([input = std::move(input)](Unit) mutable { return std::move(input); });
  }

  void add(reactive::Router& router, app::Predicate when, const spec::Binding& binding,
           Finish finish) {
    const auto handler = [=, this, &binding](reactive::Exchange& exchange) {
      Mono<Message> worked = loop::and_then(read_message(exchange), [&, this](Message input) {
        return after_steps(exchange.loop(), binding, std::move(input));
      });
      return loop::and_then(std::move(worked), [&, this, finish](Message input) {
        return (this->*finish)(exchange, binding, std::move(input));
      });
    };
    router.add(std::move(when), handler, app::Handling::reads_body);
  }

  Mono<Response> answer(reactive::Exchange&, const spec::Binding& binding, Message input) {
    return Mono<Response>::just(reply_of(binding, std::move(input)));
  }

  Mono<Response> hop(reactive::Exchange& exchange, const spec::Binding& binding, Message input) {
    Message output = result_of(binding, with_id(std::move(input), exchange.request()));
    return pass_on(exchange.loop(), binding.output, std::move(output)) |
           flux::map([](Unit) { return Response(app::text_reply("", 204)); });
  }

  Mono<> pass_on(loop::Loop& loop, const std::string& destination, Message message) {
    const auto call = [this, &loop, message = std::move(message)](const spec::Binding* next) {
      return client_.retrieve(loop, hop_request(*next, message));
    };
    return flux::from(spec::bindings_reading(spec_, destination)) | flux::flat_map(call) |
           flux::then() | flux::on_error_map(app::UpstreamCall::failure);
  }

  reactive::StepRunner run_steps_ = reactive::make_step_runner(app_);
  web::ReactiveClient client_{hops_};
};

}  // namespace

void extend(reactive::Extensions& extensions, const app::BackendContext& server) {
  const auto service = std::make_shared<ReactiveService>(server);
  extensions.send = [service](loop::Loop& loop, const spec::step::Send& step) {
    return service->send(loop, step);
  };
  extensions.routes.emplace_back([service](reactive::Router& to) { service->add_routes(to); });
}

}  // namespace tandem::messaging
