// The same race through the binder, and through the bridge and an imperative consumer.

#include <condition_variable>
#include <mutex>

#include "tandem/flux/schedulers/thread_pool.hpp"
#include "tandem/flux/subscribe.hpp"
#include "tandem/messaging/rabbitmq.hpp"
#include "tandem/messaging/streams.hpp"
#include "workload.hpp"

namespace tandem::peer {
namespace {

using namespace messaging;

class Pacer {
 public:
  explicit Pacer(const Workload& workload) : window_(workload), body_(workload.size, 'm') {}

  double run(std::function<Mono<>(Message)> send) {
    send_ = std::move(send);
    count(nullptr);
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [this] { return window_.over() || error_; });
    if (error_) std::rethrow_exception(error_);
    return window_.per_second();
  }

  void count(std::uint64_t SendWindow::* counter) {
    std::unique_lock lock(mutex_);
    if (counter != nullptr) ++(window_.*counter);
    std::uint64_t room = window_.take_room();
    if (window_.over()) ended_.notify_one();
    lock.unlock();
    for (; room > 0; --room) {
      send_({body_}) | flux::subscribe([this](Unit) { count(&SendWindow::confirmed); },
                                       [this](const flux::Error& error) { fail(error); });
    }
  }

  void fail(const flux::Error& error) {
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = error;
    ended_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  SendWindow window_;
  flux::Error error_;
  std::string body_;
  std::function<Mono<>(Message)> send_;
};

struct Acknowledging {
  void on_subscribe(const flux::Subscription& given) {
    subscription = given;
    subscription.request(prefetch);
  }
  void on_next(Delivery delivery) const {
    delivery.acknowledge();
    pacer->count(&SendWindow::received);
    subscription.request(1);
  }
  void on_error(const flux::Error& error) const { pacer->fail(error); }
  void on_complete() const {}

  Pacer* pacer;
  flux::Demand prefetch;
  flux::Subscription subscription;
};

std::unique_ptr<Binder> binder_for(const Workload& workload) {
  return make_rabbitmq_binder({workload.url, workload.prefix, true}, {.capacity = SIZE_MAX});
}

}  // namespace

double run_binder(const Workload& workload) {
  std::optional<Pacer> pacer;  // It outlives the binder's threads, and starts its clock late.
  const auto binder = binder_for(workload);
  const Group group{"race", "all"};
  binder->declare(group);
  pacer.emplace(workload);
  binder->receive(group) |
      flux::subscribe_with(Acknowledging{&*pacer, static_cast<flux::Demand>(workload.window)});
  return pacer->run([to = binder.get()](Message m) { return to->send("race", std::move(m)); });
}

double run_function(const Workload& workload) {
  std::optional<Pacer> pacer;
  const spec::Binding binding{
      .name = "count", .input = "race", .group = "all", .prefetch = workload.window};
  Streams streams(
      binder_for(workload),
      {{"count", consumer([&](const Message&) { pacer->count(&SendWindow::received); })}},
      {&binding, 1}, flux::schedulers::single());
  pacer.emplace(workload);
  return pacer->run([&](Message m) { return streams.send("race", std::move(m)); });
}

}  // namespace tandem::peer
