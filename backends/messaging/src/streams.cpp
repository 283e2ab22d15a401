#include "tandem/messaging/streams.hpp"

#include <fmt/format.h>

#include <random>

#include "tandem/flux/block.hpp"
#include "tandem/flux/operators/concat_map.hpp"
#include "tandem/flux/operators/flat_map.hpp"
#include "tandem/flux/operators/hooks.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/operators/on_error.hpp"
#include "tandem/flux/operators/publish_on.hpp"
#include "tandem/flux/operators/repeat.hpp"
#include "tandem/flux/operators/retry.hpp"
#include "tandem/flux/operators/subscribe_on.hpp"
#include "tandem/flux/operators/then.hpp"
#include "tandem/flux/schedulers/thread_pool.hpp"
#include "tandem/flux/sources/defer.hpp"
#include "tandem/flux/sources/delay.hpp"
#include "tandem/flux/sources/from.hpp"
#include "tandem/flux/sources/generate.hpp"

#include "tandem/spec/error.hpp"

namespace tandem::messaging {
namespace {

using namespace std::chrono_literals;

constexpr flux::Backoff while_broker_fails{.first = 50ms, .max = 2s};

Group input_group(const spec::Binding& binding) {
  if (!binding.group.empty()) return {binding.input, binding.group};
  std::random_device random;
  return {binding.input, fmt::format("own-{:08x}{:08x}", random(), random()), true};
}

void check_fit(const spec::Binding& binding, const Function& function, const Binder& binder) {
  const auto refuse = [&](std::string_view why) {
    throw spec::UsageError(fmt::format("the binding {} {}", binding.name, why));
  };
  if (!binding.output.empty()) spec::check_messaging_name(binding.output);
  if (!function.takes_input && !binding.input.empty()) refuse("has an input, but is a supplier");
  if (function.takes_input && binding.input.empty() && !binding.output.empty()) {
    refuse("has an output and no input, but is no supplier");
  }
  if (binding.concurrency > 1 && binder.partitions(binding.input) > 1) {
    refuse("keeps each partition's order, so its concurrency is one message a partition");
  }
  if (binding.attempts == 0 || binding.prefetch == 0 || binding.concurrency == 0) {
    refuse("needs at least 1 for attempts, prefetch and concurrency");
  }
}

/// A message from another program may have no room for one more header.
Message with_cause(Message message, const flux::Error& error) {
  constexpr std::size_t longest_cause = 1000;
  const std::string cause = flux::message_of(error).substr(0, longest_cause);
  message.headers["error"] = cause;
  if (!flux::detail::attempt([&] { check(message); })) return message;
  return {.body = std::move(message.body), .headers = {{"error", cause}}};
}

}  // namespace

Group error_group(const spec::Binding& binding) {
  const std::string& group = binding.group.empty() ? binding.name : binding.group;
  return {fmt::format("{}.{}.errors", binding.input, group), "errors"};
}

/// One binding's pipelines.
class Streams::RunningBinding {
 public:
  RunningBinding(spec::Binding binding, const Function& function, Binder& binder,
                 flux::Scheduler& scheduler, OnGivenUp on_given_up)
      : binding_(std::move(binding)),
        function_(function),
        binder_(binder),
        on_given_up_(std::move(on_given_up)),
        home_(&scheduler) {
    check_fit(binding_, function_, binder_);
    if (function_.imperative) {
      const auto threads = static_cast<std::size_t>(concurrency_) * partitions_;
      pool_.emplace(flux::PoolOptions{.threads = threads});
      if (concurrency_ == 1) home_ = &*pool_;  // This spares each message two hand-overs.
    }
    if (binding_.input.empty()) return;
    binder_.declare(error_group(binding_));
    binder_.declare(group_);
  }

  void start() {
    if (binding_.input.empty()) {
      if (!binding_.output.empty()) run(function_.continuous ? stream_out() : poll());
      return;
    }
    for (std::size_t partition = 0; partition < partitions_; ++partition) run(consume(partition));
  }

  void cancel() {
    for (const flux::Disposable& pipeline : pipelines_) pipeline.dispose();
  }

 private:
  void run(Flux<Unit> pipeline) {
    pipelines_.push_back(persisting(std::move(pipeline)) | flux::subscribe());
  }

  /// Tries for as long as it takes: meanwhile the input stays unacknowledged, and so is safe.
  Flux<Unit> persisting(Flux<Unit> work) {
    return std::move(work) | flux::do_on_error([this](const flux::Error& e) { complain(e); }) |
           flux::retry(flux::unbounded, while_broker_fails, *home_);
  }

  Flux<Unit> consume(std::size_t partition) {
    const auto prefetch = std::max(static_cast<flux::Demand>(binding_.prefetch), concurrency_);
    return binder_.receive(group_, partition) | flux::publish_on(*home_, prefetch) |
           flux::flat_map([this](Delivery delivery) { return process(std::move(delivery)); },
                          concurrency_, 1);
  }

  Flux<Unit> process(Delivery unacknowledged) {
    const auto delivery = std::make_shared<Delivery>(std::move(unacknowledged));
    const flux::Backoff pauses{binding_.backoff, std::max<flux::Duration>(binding_.backoff, 10s),
                               0};
    return flux::defer([this, delivery] { return call(delivery->message); }) |
           flux::retry(static_cast<std::int64_t>(binding_.attempts) - 1, pauses, *home_) |
           flux::concat_map([this](Messages outputs) { return send_all(std::move(outputs)); }) |
           flux::on_error_resume([this, delivery](const flux::Error& error) {
             return give_up(with_cause(delivery->message, error));
           }) |
           flux::do_on_complete([delivery] { delivery->acknowledge(); });
  }

  /// A result that cannot be sent is the function's failure, not the broker's.
  Mono<Messages> call(Message input) {
    Mono<Messages> outputs = function_.apply(std::move(input)) | flux::map([](Messages results) {
                               std::ranges::for_each(results, check);
                               return results;
                             });
    if (!pool_ || home_ == &*pool_) return outputs;
    return std::move(outputs) | flux::subscribe_on(*pool_);
  }

  Flux<Unit> send_all(Messages outputs) {
    if (binding_.output.empty() || outputs.empty()) return {};
    return flux::from(std::move(outputs)) | flux::concat_map([this](Message output) {
             return send(binding_.output, std::move(output));
           });
  }

  Flux<Unit> send(const std::string& destination, Message message) {
    return persisting(binder_.send(destination, std::move(message))) | flux::publish_on(*home_, 1);
  }

  Flux<Unit> give_up(const Message& message) {
    return send(error_group(binding_).destination, message) | flux::do_on_complete([this, message] {
             if (on_given_up_) on_given_up_(binding_, message);
           });
  }

  Flux<Unit> poll() {
    Flux<Unit> once =
        flux::defer([this] { return call({}); }) |
        flux::concat_map([this](Messages outputs) { return send_all(std::move(outputs)); }) |
        flux::on_error_resume([this](const flux::Error& error) {
          complain(error);
          return Flux<Unit>();
        });
    return std::move(once) | flux::subscribe_on(*home_) |
           flux::then(flux::delay(binding_.every, *home_)) | flux::repeat();
  }

  /// Sends that overlap could change places in a retry, so a partitioned output gets one at a time.
  /// A supplier that fails is not started again, since it would repeat itself.
  Flux<Unit> stream_out() {
    const bool ordered = binder_.partitions(binding_.output) > 1;
    const auto send_one = [this](Message output) {
      check(output);
      return send(binding_.output, std::move(output));
    };
    return flux::defer([this] { return function_.reactive({}); }) |
           flux::flat_map(send_one, ordered ? 1 : concurrency_, 1) |
           flux::on_error_resume([this](const flux::Error& error) {
             complain(error);
             return Flux<Unit>();
           });
  }

  /// At most once a second.
  void complain(const flux::Error& error) {
    const auto second = std::chrono::steady_clock::now().time_since_epoch() / 1s;
    if (last_complaint_.exchange(second) == second) return;
    fmt::print(stderr, "messaging: {}: {}\n", binding_.name, flux::message_of(error));
  }

  const spec::Binding binding_;
  const Function& function_;
  Binder& binder_;
  const OnGivenUp on_given_up_;
  const Group group_ = input_group(binding_);
  const std::size_t partitions_ = binder_.partitions(binding_.input);
  const flux::Demand concurrency_ = static_cast<flux::Demand>(binding_.concurrency.value_or(
      function_.imperative || partitions_ > 1 ? 1 : binding_.prefetch));
  flux::Scheduler* home_;
  std::atomic<std::int64_t> last_complaint_{-1};
  std::vector<flux::Disposable> pipelines_;
  std::optional<flux::ThreadPool> pool_;  ///< Last, so that its threads end before the rest goes.
};

Streams::Streams(std::unique_ptr<Binder> binder, Functions functions,
                 std::span<const spec::Binding> bindings, flux::Scheduler& scheduler,
                 const OnGivenUp& on_given_up)
    : binder_(std::move(binder)), functions_(std::move(functions)), scheduler_(scheduler) {
  for (const spec::Binding& binding : bindings) {
    running_.push_back(std::make_unique<RunningBinding>(binding, function_named(binding.name),
                                                        *binder_, scheduler_, on_given_up));
  }
  on_scheduler([this] {
    for (const auto& bound : running_) bound->start();
  });
}

Streams::~Streams() {
  on_scheduler([this] {
    for (const auto& bound : running_) bound->cancel();
  });
  binder_->close();
  running_.clear();
  on_scheduler([this] { functions_.clear(); });
}

const Function& Streams::function_named(std::string_view name) const {
  const auto found = functions_.find(name);
  if (found != functions_.end()) return found->second;
  throw spec::UsageError(
      fmt::format("the binding {} has no steps, and this program no function of that name", name));
}

void Streams::on_scheduler(const std::function<void()>& work) {
  flux::from_callable([&work] { work(); }) | flux::subscribe_on(scheduler_) | flux::block();
}

}  // namespace tandem::messaging
