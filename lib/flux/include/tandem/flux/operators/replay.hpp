#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "tandem/flux/context.hpp"
#include "tandem/flux/detail/replay_log.hpp"
#include "tandem/flux/flux.hpp"
#include "tandem/flux/operators/hooks.hpp"
#include "tandem/flux/subscribe.hpp"

namespace tandem::flux {

/// The connection of a ConnectableFlux was disposed before its source ended.
struct DisconnectedError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace detail {

/// A source and its current log.
template <class T>
class ReplayHub : public std::enable_shared_from_this<ReplayHub<T>> {
 public:
  ReplayHub(Flux<T> source, Demand history) : source_(std::move(source)), history_(history) {}

  std::shared_ptr<ReplayLog<T>> log() {
    const std::lock_guard lock(mutex_);
    return log_;
  }

  Disposable connect(Context context) {
    std::unique_lock lock(mutex_);
    if (std::exchange(connected_, true)) return connection_;
    const auto log = log_;
    lock.unlock();
    auto disconnect = [hub = this->weak_from_this(), log] {
      if (const auto owner = hub.lock()) owner->start_afresh();
      log->end(to_error(DisconnectedError("replay: the connection was disposed")));
    };
    return launch(source_ | do_on_cancel(std::move(disconnect)),
                  Writer{this, log, std::move(context)});
  }

 private:
  struct Writer {
    ReplayHub* hub;  // only during `launch`
    std::shared_ptr<ReplayLog<T>> log;
    Context seen_upstream;

    const Context& context() const { return seen_upstream; }

    void on_subscribe(const Subscription& subscription) {
      std::unique_lock lock(hub->mutex_);
      hub->connection_ = Disposable(subscription);
      lock.unlock();
      log->attach(subscription);
    }

    void on_next(T&& item) { log->append(std::move(item)); }
    void on_error(Error error) { log->end(std::move(error)); }
    void on_complete() { log->end(nullptr); }
  };

  void start_afresh() {
    auto log = std::make_shared<ReplayLog<T>>(history_);
    const std::lock_guard lock(mutex_);
    log_.swap(log);
    connected_ = false;
  }

  const Flux<T> source_;
  const Demand history_;
  std::mutex mutex_;  // guards the rest
  std::shared_ptr<ReplayLog<T>> log_ = std::make_shared<ReplayLog<T>>(history_);
  bool connected_ = false;
  Disposable connection_;
};

/// With a `countdown`, the subscriber that brings it to zero connects.
template <class T, bool Single>
struct Replayed : Source<T, Single> {
  std::shared_ptr<ReplayHub<T>> hub;
  std::shared_ptr<std::atomic<Demand>> countdown;

  template <class R>
  struct Operation : ChannelOperation<T, R, ReplayReader<T>> {
    using Base = ChannelOperation<T, R, ReplayReader<T>>;

    Operation(Replayed&& from, R& out)
        : Base(std::make_shared<ReplayReader<T>>(), out), source(std::move(from)) {}

    void start() {
      const auto& reader = this->channel_;
      reader->log = source.hub->log();
      reader->log->join(reader);
      Base::start();
      if (!source.countdown || source.countdown->fetch_sub(1) != 1) return;
      Error error = attempt([this] { source.hub->connect(context_of(this->out_)); });
      if (error) reader->close(std::move(error));
    }

    Replayed source;
  };

  template <class R>
  auto connect(R& out) && {
    return Operation<R>(std::move(*this), out);
  }
};

template <bool Single, class T>
auto connect_after(Demand subscribers, std::shared_ptr<ReplayHub<T>> hub) {
  return Replayed<T, Single>{
      {}, std::move(hub), std::make_shared<std::atomic<Demand>>(subscribers)};
}

/// The operator that gives `finish(hub, whether the source is single)`.
template <class Finish>
auto replay_operator(Demand history, Finish finish) {
  require(history >= 0, "replay, cache: the history is negative");
  return Operator{[history, finish]<class S>(S source) {
    using T = ItemOf<S>;
    if constexpr (is_copyable<T>()) {
      return finish(std::make_shared<ReplayHub<T>>(std::move(source), history),
                    std::bool_constant<S::single>());
    } else {
      static_assert(never_true<S>,
                    "flux: replay and cache copy items; map them to std::shared_ptr");
      return Invalid{};
    }
  }};
}

}  // namespace detail

/// A Flux whose subscribers wait until it is connected to its source. Copies share the connection.
template <class T>
class ConnectableFlux : public Flux<T> {
 public:
  explicit ConnectableFlux(std::shared_ptr<detail::ReplayHub<T>> hub)
      : Flux<T>(detail::Replayed<T, false>{{}, hub, nullptr}), hub_(std::move(hub)) {}

  /// Subscribes to the source, unless that has been done. To dispose of the result before the end
  /// fails the subscribers with DisconnectedError, and later ones wait for the next `connect`.
  Disposable connect() const { return hub_->connect(Context()); }

  /// A Flux that connects when it gets that many subscribers.
  Flux<T> auto_connect(Demand subscribers = 1) const {
    detail::require(subscribers > 0, "auto_connect: the number of subscribers must be positive");
    return detail::connect_after<false>(subscribers, hub_);
  }

  using Flux<T>::connect;

 private:
  std::shared_ptr<detail::ReplayHub<T>> hub_;
};

/// A ConnectableFlux: one subscription to the source, of which each subscriber gets a copy of the
/// last `history` items, of all later ones and of the end. The source stays within `history` items
/// of the slowest subscriber, and runs on without any.
inline auto replay(Demand history = unbounded) {
  return detail::replay_operator(
      history, [](auto hub, auto /*single*/) { return ConnectableFlux(std::move(hub)); });
}

/// `replay(history)`, connected by its first subscriber. A Mono stays a Mono.
inline auto cache(Demand history = unbounded) {
  return detail::replay_operator(history, []<class Single>(auto hub, Single /*single*/) {
    return detail::connect_after<Single::value>(1, std::move(hub));
  });
}

}  // namespace tandem::flux
