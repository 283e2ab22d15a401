#pragma once

#include <gmock/gmock.h>

#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <random>

#include "tandem/flux/block.hpp"
#include "tandem/flux/schedulers/thread_pool.hpp"
#include "tandem/messaging/rabbitmq.hpp"
#include "tandem/messaging/streams.hpp"

namespace tandem::messaging::testing {

using namespace std::chrono_literals;

/// Items from other threads, taken in order.
template <class T>
class Mailbox {
 public:
  void put(T item) {
    const std::lock_guard lock(mutex_);
    items_.push_back(std::move(item));
    changed_.notify_all();
  }

  T take() {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, 30s, [this] { return !items_.empty(); })) {
      throw std::runtime_error("nothing came");
    }
    T item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  bool stays_empty() {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, 50ms, [this] { return !items_.empty(); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<T> items_;
};

/// A member of a group whose demand and acknowledgements the test controls.
class Reader {
 public:
  Reader(Flux<Delivery> deliveries, flux::Demand demand) {
    std::move(deliveries) | flux::subscribe_with(state_);
    if (demand > 0) request(demand);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { state_->subscription.cancel(); }

  void request(flux::Demand demand) { state_->subscription.request(demand); }
  Delivery take() { return state_->deliveries.take(); }
  bool gets_nothing() { return state_->deliveries.stays_empty(); }
  flux::Error error() { return state_->errors.take(); }

  Message accept() {
    Delivery delivery = take();
    delivery.acknowledge();
    return std::move(delivery.message);
  }

 private:
  struct State {
    void on_subscribe(const flux::Subscription& given) { subscription = given; }
    void on_next(Delivery delivery) { deliveries.put(std::move(delivery)); }
    void on_error(flux::Error error) { errors.put(std::move(error)); }
    void on_complete() {}

    flux::Subscription subscription;
    Mailbox<Delivery> deliveries;
    Mailbox<flux::Error> errors;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// The parameter names the binder. RabbitMQ is the one in TANDEM_RABBITMQ_URL.
class BinderTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "rabbitmq" && url() == nullptr) GTEST_SKIP() << "no broker is named";
    owned_ = make({.partitions = {{"keyed", 3}}});
    binder_ = owned_.get();
  }

  static const char* url() { return std::getenv("TANDEM_RABBITMQ_URL"); }

  std::unique_ptr<Binder> make(BinderOptions options) const {
    if (GetParam() != "rabbitmq") return make_in_process_binder(std::move(options));
    return make_rabbitmq_binder({url(), prefix_, true}, std::move(options));
  }

  void send(const std::string& destination, Message message) {
    binder_->send(destination, std::move(message)) | flux::block();
  }

  Flux<Delivery> declared(const Group& group) {
    binder_->declare(group);
    return binder_->receive(group);
  }

  /// The result must end before whatever the functions use.
  Streams bind(Functions functions, const std::vector<spec::Binding>& bindings) {
    return {std::move(owned_), std::move(functions), bindings, scheduler_};
  }

  std::string prefix_ = "tandem-test-" + std::to_string(std::random_device()()) + ".";
  flux::ThreadPool scheduler_{{.may_block = false}};
  std::unique_ptr<Binder> owned_;
  Binder* binder_ = nullptr;
};

}  // namespace tandem::messaging::testing
