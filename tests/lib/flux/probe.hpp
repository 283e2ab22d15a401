#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tandem/flux/flux.hpp"
#include "tandem/flux/scheduler.hpp"
#include "tandem/flux/subscribe.hpp"

namespace tandem::flux::test {

using Ints = std::vector<int>;

/// An item that knows how many of its kind exist, so that a test sees one that is lost.
struct Counted {
  static inline std::atomic<int> alive{0};

  Counted(int number) : value(number) { ++alive; }
  Counted(const Counted& other) : Counted(other.value) {}
  Counted(Counted&& other) noexcept : Counted(other.value) {}
  Counted& operator=(const Counted&) = default;
  Counted& operator=(Counted&&) = default;
  ~Counted() { --alive; }
  operator int() const { return value; }

  int value;
};

using Items = Flux<Counted>;

struct Boom : std::runtime_error {
  Boom() : std::runtime_error("boom") {}
};

/// A subscriber that records what it hears, and any breach of the rules. Thread-safe.
class Probe {
 public:
  struct Record {
    Ints items;
    int completions = 0;
    std::vector<Error> errors;
    std::string breach;

    bool ended() const { return completions != 0 || !errors.empty(); }
    bool completed() const { return completions == 1 && errors.empty() && breach.empty(); }

    template <class E>
    bool failed_with() const {
      return completions == 0 && errors.size() == 1 && holds<E>(errors[0]) && breach.empty();
    }
  };

  /// Called inside `on_next`, with the number of items so far.
  using Reaction = std::function<void(Probe&, int)>;

  static std::shared_ptr<Probe> on(Items source, Demand request = unbounded, Reaction react = {}) {
    auto probe = std::make_shared<Probe>();
    probe->first_request_ = request;
    probe->react_ = std::move(react);
    std::move(source) | subscribe_with(probe);
    return probe;
  }

  void request(Demand n) {
    if (n > 0) detail::add_demand(requested_, n);
    subscription_.request(n);
  }

  void cancel() { subscription_.cancel(); }

  Record record() const {
    const std::lock_guard lock(mutex_);
    return record_;
  }

  /// The record at the end, or after 20 s.
  Record await() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::seconds(20), [this] { return record_.ended(); });
    return record_;
  }

  void on_subscribe(Subscription subscription) {
    subscription_ = std::move(subscription);
    subscribed_ = true;
    if (first_request_ != 0) request(first_request_);
  }

  void on_next(const Counted& item) {
    int count = 0;
    note([&] {
      record_.items.push_back(item);
      count = static_cast<int>(record_.items.size());
      if (count > requested_) record_.breach = "more items than were asked for";
    });
    ++depth_;
    const Error thrown = react_ ? detail::attempt([&] { react_(*this, count); }) : nullptr;
    --depth_;
    if (thrown) std::rethrow_exception(thrown);
  }

  void on_error(Error error) {
    note([&] { record_.errors.push_back(std::move(error)); });
  }

  void on_complete() {
    note([&] { ++record_.completions; });
  }

 private:
  void note(const std::function<void()>& signal) {
    // Not under the mutex, so that ThreadSanitizer sees signals that are not ordered.
    ++signals_;
    const bool overlaps = depth_++ != 0;
    const std::lock_guard lock(mutex_);
    if (overlaps) record_.breach = "signals nest or overlap";
    if (!subscribed_) record_.breach = "a signal before on_subscribe";
    if (record_.ended()) record_.breach = "a signal after the end";
    signal();
    --depth_;
    changed_.notify_all();
  }

  Demand first_request_ = 0;
  Reaction react_;
  Subscription subscription_;
  std::atomic<bool> subscribed_{false};
  std::atomic<Demand> requested_{0};
  std::atomic<int> depth_{0};
  int signals_ = 0;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Record record_;
};

inline void one_more(Probe& probe, int /*count*/) { probe.request(1); }

}  // namespace tandem::flux::test
