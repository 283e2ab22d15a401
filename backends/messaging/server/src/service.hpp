#pragma once

#include <optional>
#include <thread>

#include "journal.hpp"
#include "tandem/app/backend.hpp"
#include "tandem/blocking/routes.hpp"
#include "tandem/loop/loop.hpp"
#include "tandem/messaging/user_functions.hpp"
#include "tandem/reactive/routes.hpp"
#include "tandem/web/message.hpp"

namespace tandem::messaging {

/// A loop on a thread of its own, for reactive functions.
class ConsumerLoop {
 public:
  ConsumerLoop() = default;
  ConsumerLoop(const ConsumerLoop&) = delete;
  ConsumerLoop& operator=(const ConsumerLoop&) = delete;
  ~ConsumerLoop() { stop(); }

  loop::Loop& operator*() const { return *loop_; }
  void stop();

 private:
  std::unique_ptr<loop::Loop> loop_ = loop::make_loop();
  std::thread thread_{[this] { loop_->run(); }};
};

/// What the blocking and the reactive side of a server's messaging have in common. A side calls
/// `start` last in its constructor, and `stop` first in its destructor.
class MessagingService {
 public:
  static bool is_needed(const app::BackendContext& server);

 protected:
  explicit MessagingService(const app::BackendContext& server);

  /// `make_function` makes the function of a binding that has steps.
  void start(const app::BackendContext& server,
             const std::function<Function(const spec::Binding&)>& make_function);
  void stop();

  /// Whether a hop is an HTTP request, with no binder.
  bool chained() const { return app_.spec().binder == "http"; }
  static std::string hop_path(const spec::Binding& binding) { return "/bindings/" + binding.name; }
  static web::Request hop_request(const spec::Binding& binding, const Message& message);
  static Message with_id(Message message, const app::Request& hop);

  const spec::BindingWork* work_of(const spec::Binding& binding) const;
  static bool is_supplier(const spec::Binding& binding);
  /// What a binding gives once its steps have run.
  Message result_of(const spec::Binding& binding, Message input);
  /// For a binding's own `route`, whose results go to the client and are no messages.
  app::Predicate route_of(const spec::Binding& binding) const;
  app::Reply reply_of(const spec::Binding& binding, Message input) const;

  app::Application& app_;
  const spec::Service& spec_;
  const web::Options hops_;
  Journal journal_;
  ConsumerLoop loop_;
  std::optional<Streams> streams_;

 private:
  spec::Binding tuned(spec::Binding binding, const Function& function) const;
};

/// Starts the service's bindings, and adds their routes and the `send` step.
void extend(blocking::Extensions& extensions, const app::BackendContext& server);
void extend(reactive::Extensions& extensions, const app::BackendContext& server);

}  // namespace tandem::messaging
