#include "service.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "tandem/messaging/http.hpp"
#include "tandem/messaging/rabbitmq.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::messaging {

void ConsumerLoop::stop() {
  if (!thread_.joinable()) return;
  loop_->run_soon([this] { loop_->stop(); });
  thread_.join();
}

bool MessagingService::is_needed(const app::Application& app, const UserFunctions& own) {
  return spec::uses_messaging(app.spec().service) || own.on_start;
}

MessagingService::MessagingService(app::Application& app, const std::string& own_url)
    : app_(app),
      spec_(app.spec().service),
      hops_{.base_url = own_url, .read_timeout = app.spec().io_timeout},
      journal_(spec_) {}

void MessagingService::start(const UserFunctions& own,
                             const std::function<Function(const spec::Binding&)>& make_function) {
  Functions functions = own.functions;
  std::vector<spec::Binding> bindings;
  for (const spec::Binding& binding : spec_.bindings) {
    if (chained() && (work_of(binding) == nullptr || is_supplier(binding))) {
      throw spec::UsageError(fmt::format(
          "the binder http only chains bindings with steps and an input, unlike {}", binding.name));
    }
    if (chained()) continue;
    bindings.push_back(binding);
    if (work_of(binding) == nullptr) continue;
    Function& function = functions[binding.name] = make_function(binding);
    function.takes_input = !is_supplier(binding);
    bindings.back() = tuned(binding, function);
  }
  streams_.emplace(make_binder(), std::move(functions), bindings, *loop_,
                   [this](const spec::Binding& binding, const Message& message) {
                     journal_.given_up(binding, message);
                   });
  if (own.on_start) own.on_start(*streams_);
}

void MessagingService::stop() {
  streams_.reset();
  loop_.stop();
}

/// A blocking consumer has as many threads as a blocking server has.
spec::Binding MessagingService::tuned(spec::Binding binding, const Function& function) const {
  if (function.imperative && !binding.concurrency && !spec_.partitions.contains(binding.input)) {
    binding.concurrency = std::min(app_.spec().pool, binding.prefetch);
  }
  return binding;
}

std::unique_ptr<Binder> MessagingService::make_binder() const {
  const BinderOptions options{.partitions = spec_.partitions};
  if (app_.spec().binder != spec::BinderKind::rabbitmq) return make_in_process_binder(options);
  const char* url = std::getenv(spec::broker_variable);
  if (url == nullptr || *url == '\0') {
    throw spec::UsageError(fmt::format(
        "the binder rabbitmq needs the broker's URL in {} (`tandem broker` starts a private one)",
        spec::broker_variable));
  }
  RabbitOptions broker{.url = url};
  if (const char* trial = std::getenv(spec::broker_trial_variable)) {
    broker.prefix = fmt::format("tandem-{}.", trial);
    broker.temporary = true;
  }
  return make_rabbitmq_binder(broker, options);
}

web::Request MessagingService::hop_request(const spec::Binding& binding, const Message& message) {
  web::Request request{.method = "POST", .path = hop_path(binding), .body = message.body};
  for (const auto& [name, value] : message.headers) request.headers.push_back({name, value});
  return request;
}

Message MessagingService::with_id(Message message, const app::Request& hop) {
  if (const auto id = hop.header(Journal::id_header))
    message.headers.emplace(Journal::id_header, *id);
  return message;
}

const spec::BindingWork* MessagingService::work_of(const spec::Binding& binding) const {
  const auto found = spec_.binding_work.find(binding.name);
  return found == spec_.binding_work.end() ? nullptr : &found->second;
}

bool MessagingService::is_supplier(const spec::Binding& binding) {
  return binding.input.empty() && !binding.output.empty();
}

Message MessagingService::result_of(const spec::Binding& binding, Message input) {
  if (!is_supplier(binding)) {
    journal_.processed(binding, input);
    return input;
  }
  const Journal::Ticket ticket = journal_.next_ticket();
  journal_.sent(ticket, binding.output);
  return Journal::message_for(ticket, work_of(binding)->size);
}

app::Predicate MessagingService::route_of(const spec::Binding& binding) const {
  return is_supplier(binding) ? app::get(binding.route) : app::post(binding.route);
}

app::Reply MessagingService::reply_of(const spec::Binding& binding, Message input) const {
  if (is_supplier(binding)) input = Journal::message_for({}, work_of(binding)->size);
  const bool consumes = !binding.input.empty() && binding.output.empty();
  return reply_with(consumes ? Messages() : Messages{std::move(input)});
}

}  // namespace tandem::messaging
