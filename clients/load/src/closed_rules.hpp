#pragma once

#include <algorithm>
#include <random>

#include "pacer.hpp"

namespace tandem::load {

/// When one thread's clients start, think and stop under closed load, be they users or not.
class ClosedRules {
 public:
  /// A port that refuses at once would otherwise be asked as fast as the CPU allows.
  static constexpr Duration pause_after_refusal = std::chrono::milliseconds(1);

  ClosedRules(const WorkerContext& context, WorkerShare share, const ClosedLoad& load)
      : window_(context.window),
        load_(load),
        connections_(share.all_connections),
        clients_(context.http2 ? context.depth : 1),
        random_(seeded(load.seed, Stream::think, share.index)),
        reserved_(part_of(load.reserved, share.index, share.threads)) {}

  /// On each connection. A stream is a client of its own, which starts and thinks apart.
  std::size_t clients() const { return clients_; }

  /// Without a spread too, every connection has its first client before any has a second.
  Time start_of(std::size_t connection, std::size_t client) const {
    const double step =
        static_cast<double>(load_.spread.count()) / static_cast<double>(connections_ * clients_);
    const auto turn = static_cast<double>(client * connections_ + connection);
    return Time(static_cast<Time::rep>(step * turn + static_cast<double>(client)));
  }

  Duration mean_think_time() const { return load_.think.mean; }
  Duration think_time() {
    if (!load_.random_think) return draw_pause(load_.think, random_);
    return std::chrono::duration_cast<Duration>(load_.think.mean *
                                                std::exponential_distribution<double>()(random_));
  }

  /// Whether a client that starts has a request beside the budget.
  bool take_reserved() {
    if (reserved_ == 0) return false;
    --reserved_;
    return true;
  }

  /// How many of `wanted` requests may fall due now.
  std::size_t claim(std::size_t wanted, Time now) const {
    if (load_.budget == nullptr || now < window_.start) return now < window_.end ? wanted : 0;
    const auto asked = static_cast<std::int64_t>(wanted);
    return std::clamp<std::int64_t>(load_.budget->fetch_sub(asked, std::memory_order_relaxed), 0,
                                    asked);
  }

  bool finished(Time now) const {
    if (load_.budget == nullptr) return now >= window_.end;
    return reserved_ == 0 && load_.budget->load() <= 0;
  }

 private:
  Window window_;
  ClosedLoad load_;
  std::size_t connections_;
  std::size_t clients_;
  std::mt19937_64 random_;
  std::size_t reserved_;
};

}  // namespace tandem::load
