#include "service.hpp"

#include <fmt/format.h>

#include "tandem/messaging/http.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::messaging {

void ConsumerLoop::stop() {
  if (!thread_.joinable()) return;
  loop_->run_soon([this] { loop_->stop(); });
  thread_.join();
}

bool MessagingService::is_needed(const app::BackendContext& server) {
  return spec::uses_messaging(server.app.spec().service) || server.user.on_start;
}

MessagingService::MessagingService(const app::BackendContext& server)
    : app_(server.app),
      spec_(app_.spec().service),
      hops_{.base_url = server.url, .read_timeout = app_.spec().io_timeout},
      journal_(spec_) {}

void MessagingService::start(const app::BackendContext& server,
                             const std::function<Function(const spec::Binding&)>& make_function) {
  Functions functions = server.user.functions;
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
  const auto make_binder = server.registry.binders.at(app_.spec().binder);
  streams_.emplace(make_binder({.partitions = spec_.partitions}), std::move(functions), bindings,
                   *loop_, [this](const spec::Binding& binding, const Message& message) {
                     journal_.given_up(binding, message);
                   });
  if (server.user.on_start) server.user.on_start(*streams_);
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

namespace tandem::app {

void add_messaging(BackendRegistry& registry) {
  // The hops need no binder, but a program's own handlers may still use the bridge.
  registry.binders["http"] = messaging::make_in_process_binder;
  registry.add([](auto& extensions, const BackendContext& server) {
    if (server.app.spec().binder == "http" && !server.app.spec().cert.empty()) {
      throw spec::UsageError(
          "--binder http calls this server in plain HTTP, so it takes no --cert");
    }
    if (messaging::MessagingService::is_needed(server)) messaging::extend(extensions, server);
  });
}

}  // namespace tandem::app
