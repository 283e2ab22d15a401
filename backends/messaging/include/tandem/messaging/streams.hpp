#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tandem/flux/scheduler.hpp"
#include "tandem/messaging/function.hpp"

namespace tandem::messaging {

/// Where a binding's messages go once every attempt has failed: `INPUT.GROUP.errors`, with the
/// binding's name for a group that has none. They wait there for the group `errors`, with the cause
/// in the header `error`.
Group error_group(const spec::Binding& binding);

/// Functions at work on their destinations, from construction until destruction. Messages that are
/// in progress at the end go back to their queues.
class Streams {
 public:
  /// Hears, on any thread, of a message that has been put on its error destination.
  using OnGivenUp = std::function<void(const spec::Binding&, const Message&)>;

  /// Reactive functions are called on `scheduler`, which must have one thread and keep running
  /// while this object lasts. Imperative ones get threads of their own. Blocks until the groups are
  /// declared. Throws BrokerError, or spec::UsageError for a binding that does not fit.
  Streams(std::unique_ptr<Binder> binder, Functions functions,
          std::span<const spec::Binding> bindings, flux::Scheduler& scheduler,
          const OnGivenUp& on_given_up = {});
  /// Not on the scheduler's thread, nor inside a function.
  ~Streams();

  /// The bridge, by which any code can send. The result comes on a thread of the binder.
  Mono<> send(std::string destination, Message message) {
    return binder_->send(std::move(destination), std::move(message));
  }

  /// Throws spec::UsageError if there is none of that name.
  const Function& function_named(std::string_view name) const;
  flux::Scheduler& scheduler() const { return scheduler_; }

 private:
  class RunningBinding;

  void on_scheduler(const std::function<void()>& work);

  std::unique_ptr<Binder> binder_;
  Functions functions_;
  flux::Scheduler& scheduler_;
  std::vector<std::unique_ptr<RunningBinding>> running_;
};

}  // namespace tandem::messaging
