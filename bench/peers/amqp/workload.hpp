#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>

// Every way has the same guarantees: a durable queue, persistent messages, publisher confirms, a
// prefetch, and an acknowledgement after each message has been read. One connection sends and
// another receives.
namespace tandem::peer {

struct Workload {
  std::string url;
  std::string prefix;
  std::uint64_t size = 1024;
  std::uint64_t window = 500;  ///< Messages in flight, and the prefetch.
  std::chrono::nanoseconds length = std::chrono::seconds(2);
};

/// A message is in flight until it has been both confirmed and received.
class SendWindow {
 public:
  explicit SendWindow(const Workload& workload) : workload_(workload) {}

  /// How many to send now.
  std::uint64_t take_room() {
    const auto now = Clock::now();
    if (!start_.taken && now >= warm_at_) start_ = {now, finished(), true};
    if (!end_.taken && start_.taken && now >= start_.time + workload_.length)
      end_ = {now, finished(), true};
    const std::uint64_t room = end_.taken ? 0 : workload_.window - (sent_ - finished());
    sent_ += room;
    return room;
  }

  bool over() const { return end_.taken && finished() == sent_; }
  double per_second() const {
    return static_cast<double>(end_.finished - start_.finished) /
           std::chrono::duration<double>(end_.time - start_.time).count();
  }

  std::uint64_t confirmed = 0;
  std::uint64_t received = 0;

 private:
  using Clock = std::chrono::steady_clock;
  struct Reading {
    Clock::time_point time;
    std::uint64_t finished = 0;
    bool taken = false;
  };

  std::uint64_t finished() const { return std::min(confirmed, received); }

  const Workload& workload_;
  Clock::time_point warm_at_ = Clock::now() + workload_.length / 5;
  Reading start_;
  Reading end_;
  std::uint64_t sent_ = 0;
};

// Each returns messages a second.
double run_bare(const Workload& workload);
double run_binder(const Workload& workload);
double run_function(const Workload& workload);

}  // namespace tandem::peer
