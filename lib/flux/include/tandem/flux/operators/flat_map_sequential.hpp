#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/detail/first_error.hpp"
#include "tandem/flux/detail/flatten.hpp"
#include "tandem/flux/detail/inbox.hpp"
#include "tandem/flux/detail/slots.hpp"

namespace tandem::flux {
namespace detail {

template <class S, class How, class R>
class SequentialOperation : public Actor<SequentialOperation<S, How, R>, R> {
  using InnerSource = InnerOf<S, decltype(How::expand)>;

 public:
  SequentialOperation(S&& source, How&& how, R& out)
      : Actor<SequentialOperation, R>(&out),
        how_(std::move(how)),
        outer_(detail::connect(std::move(source), *this)) {}

  void start() {
    outer_.request(how_.concurrency);
    this->drain();
    if (!this->stopped()) outer_.start();
  }

  /// The outer source is asked outside the drain lock, so that results flow even while it blocks.
  void dispatch() {
    this->drain();
    if (const Demand owed = owed_.exchange(0)) outer_.request(owed);
  }

  void on_next(ItemOf<S>&& item) {
    if (this->stopped()) return;
    Error error = attempt([&] { open(how_.expand(std::move(item))); });
    if (error) on_error(std::move(error));
  }

  /// From the outer source or any inner one.
  void on_error(Error error) {
    if (error_.set(std::move(error))) this->signal();
  }

  void on_complete() {
    outer_ended_.store(true);
    this->signal();
  }

  void step() {
    while (!this->stopped()) {
      if (error_) return this->finish(error_.take());
      if (oldest_ == nullptr) {
        const bool outer_ended = outer_ended_.load();
        oldest_ = later_.pop().value_or(nullptr);
        if (oldest_ == nullptr) return outer_ended ? this->finish() : void();
      }
      if (!advance(*oldest_)) return;
    }
  }

  void cancel_upstream() {
    outer_.cancel();
    inners_.for_each([](Inner& inner) { inner.operation().cancel(); });
  }

  void discard() {
    if (oldest_ != nullptr) std::exchange(oldest_, nullptr)->abandon();
    while (const auto inner = later_.pop()) (*inner)->abandon();
  }

 private:
  struct Inner final : Slot<Inner, InnerSource> {
    explicit Inner(SequentialOperation& from)
        : owner(from), queue(from.prefetch()), refill(from.prefetch()) {}

    void on_next(ItemOf<InnerSource>&& item) {
      queue.push(std::move(item));
      owner.signal();
    }

    void on_error(Error error) { owner.on_error(std::move(error)); }

    void on_complete() {
      completed.store(true);
      owner.signal();
    }

    void recycle() {
      queue.clear();
      refill = Refill(owner.prefetch());
      completed.store(false);
    }

    SequentialOperation& owner;
    Ring<ItemOf<InnerSource>> queue;
    Refill refill;
    std::atomic<bool> completed{false};
  };

  Demand prefetch() const { return InnerSource::single ? 1 : how_.prefetch; }

  void open(InnerSource source) {
    Inner& inner = inners_.open(std::move(source), *this);
    const Ref ref = Ref::adopt(inner);
    later_.push(&inner);
    if (this->stopped()) return this->signal();
    inner.operation().request(prefetch());
    inner.operation().start();
  }

  /// Sends an item of the oldest inner, or leaves it behind. False if it can do neither.
  bool advance(Inner& inner) {
    const bool completed = inner.completed.load();
    if (inner.queue.empty()) {
      if (!completed) return false;
      std::exchange(oldest_, nullptr)->close();
      owed_.fetch_add(1);
      return true;
    }
    if (!this->can_emit()) return false;
    this->emit(inner.queue.pop());
    if (const Demand n = inner.refill.consume()) inner.operation().request(n);
    return true;
  }

  How how_;
  SlotPool<Inner> inners_;
  Inner* oldest_ = nullptr;
  Inbox<Inner*> later_;
  std::atomic<Demand> owed_{0};
  std::atomic<bool> outer_ended_{false};
  FirstError error_;
  OperationOf<S, SequentialOperation> outer_;
};

}  // namespace detail

/// Like flat_map, it runs up to `concurrency` publishers at once; like concat_map, it gives their
/// items in the order of the source. An error does not wait for its turn. Fuses as flat_map does.
///
///     --1--2--|   flat_map_sequential(--a----b|)   ----1a---1b2a-2b|
template <class F>
auto flat_map_sequential(F expand, Demand concurrency = default_concurrency,
                         Demand prefetch = inner_prefetch) {
  detail::require(concurrency > 0, "flat_map_sequential: the concurrency must be positive");
  detail::require_prefetch(prefetch);
  return detail::flatten_operator<detail::SequentialOperation>(std::move(expand), concurrency,
                                                               prefetch);
}

}  // namespace tandem::flux
