#include "service.hpp"
#include "tandem/app/work.hpp"
#include "tandem/messaging/http.hpp"
#include "tandem/wait/threads.hpp"
#include "tandem/web/blocking_client.hpp"

namespace tandem::messaging {
namespace {

/// Consumers that hold a thread for each message. reactive.cpp is its twin.
class BlockingService final : public MessagingService {
 public:
  explicit BlockingService(const app::BackendContext& server) : MessagingService(server) {
    start(server, [this](const spec::Binding& binding) {
      return function([this, &binding](Message input) {
        run_steps_(threads_, work_of(binding)->steps);
        return result_of(binding, std::move(input));
      });
    });
  }
  ~BlockingService() { stop(); }

  void send(wait::Context& context, const spec::step::Send& step) {
    const Journal::Ticket ticket = journal_.next_ticket();
    Message message = Journal::message_for(ticket, step.size);
    chained() ? pass_on(context, step.destination, message)
              : bridge(*streams_, context, step.destination, std::move(message));
    journal_.sent(ticket, step.destination);
  }

  void add_routes(blocking::Router& router) {
    for (const spec::Binding& binding : spec_.bindings) {
      if (chained()) add_hop(router, binding);
      if (binding.route.empty()) continue;
      work_of(binding) ? add_own_route(router, binding)
                       : serve(router, binding.route, *streams_, binding.name);
    }
  }

 private:
  void add_own_route(blocking::Router& router, const spec::Binding& binding) {
    const auto handler = [this, &binding](blocking::Exchange& exchange) {
      Message input = read_message(exchange);
      run_steps_(exchange.context(), work_of(binding)->steps);
      exchange.send(reply_of(binding, std::move(input)));
    };
    router.add(route_of(binding), handler, app::Handling::reads_body);
  }

  void add_hop(blocking::Router& router, const spec::Binding& binding) {
    const auto handler = [this, &binding](blocking::Exchange& exchange) {
      Message input = with_id(read_message(exchange), exchange.request());
      run_steps_(exchange.context(), work_of(binding)->steps);
      pass_on(exchange.context(), binding.output, result_of(binding, std::move(input)));
    };
    router.add(app::post(hop_path(binding)), handler, app::Handling::reads_body);
  }

  void pass_on(wait::Context& context, const std::string& destination, const Message& message) {
    const auto next = spec::bindings_reading(spec_, destination);
    if (next.empty()) return;
    try {
      context.run_parallel(next.size(), [&](wait::Context& own, std::size_t index) {
        client_.retrieve(own, hop_request(*next[index], message));
      });
    } catch (const std::exception&) {
      throw app::UpstreamCall::failure(std::current_exception());
    }
  }

  blocking::StepRunner run_steps_ = blocking::make_step_runner(app_);
  wait::ThreadContext threads_{app_.spec().fanout_pool};
  web::BlockingClient client_{hops_};
};

}  // namespace

void extend(blocking::Extensions& extensions, const app::BackendContext& server) {
  const auto service = std::make_shared<BlockingService>(server);
  extensions.send = [service](wait::Context& context, const spec::step::Send& step) {
    service->send(context, step);
  };
  extensions.routes.emplace_back([service](blocking::Router& to) { service->add_routes(to); });
}

}  // namespace tandem::messaging
