// Backpressure: 500 submits to a subscriber that is not ready stall once its buffer is full.

#include <atomic>
#include <chrono>
#include <iostream>
#include <latch>
#include <thread>

#include "tandem/flux/schedulers/thread_pool.hpp"
#include "tandem/flux/submission_publisher.hpp"
#include "tandem/flux/subscribe.hpp"

namespace flux = tandem::flux;
using namespace std::chrono_literals;

/// Asks for nothing until it is told to begin, and then for one item at a time.
struct SlowSubscriber {
  flux::Subscription subscription;
  int received = 0;
  std::latch ended{1};

  void begin() const { subscription.request(1); }

  void on_subscribe(const flux::Subscription& given) { subscription = given; }
  void on_error(const flux::Error& /*error*/) { ended.count_down(); }
  void on_complete() { ended.count_down(); }

  void on_next(int /*item*/) {
    std::this_thread::sleep_for(100us);
    ++received;
    subscription.request(1);
  }
};

int main() {
  SlowSubscriber subscriber;
  flux::ThreadPool pool(flux::schedulers::bounded_elastic_options());
  flux::SubmissionPublisher<int> publisher(pool);
  publisher.flux() | flux::subscribe_with(&subscriber);

  std::atomic<int> submitted = 0;
  const std::jthread producer([&] {
    for (; submitted < 500; ++submitted) publisher.submit(submitted);
    publisher.close();
  });

  while (submitted < flux::default_prefetch) std::this_thread::sleep_for(1ms);
  std::this_thread::sleep_for(100ms);  // long enough for all the rest, were there room
  std::cout << "submit " << submitted + 1 << " waits: the buffer holds " << publisher.lag()
            << " items\n";

  subscriber.begin();
  subscriber.ended.wait();
  std::cout << "received all " << subscriber.received << " items\n";
}
