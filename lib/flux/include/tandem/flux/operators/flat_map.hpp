#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/detail/erased.hpp"
#include "tandem/flux/detail/first_error.hpp"
#include "tandem/flux/detail/flatten.hpp"
#include "tandem/flux/detail/merge_inner.hpp"

namespace tandem::flux {
namespace detail {

template <class S, class How, class R>
class FlatMapOperation : public Actor<FlatMapOperation<S, How, R>, R> {
  using InnerSource = InnerOf<S, decltype(How::expand)>;
  using Inner = MergeInner<InnerSource, FlatMapOperation>;
  using Item = ItemOf<InnerSource>;

 public:
  FlatMapOperation(S&& source, How&& how, R& out)
      : Actor<FlatMapOperation, R>(&out),
        how_(std::move(how)),
        outer_(detail::connect(std::move(source), *this)) {}

  Demand prefetch() const { return InnerSource::single ? 1 : how_.prefetch; }

  /// The outer source starts outside the drain lock, so that results flow even while it blocks.
  void start() {
    outer_.request(how_.concurrency);
    this->drain();
    if (!this->stopped()) outer_.start();
  }

  void on_next(ItemOf<S>&& item) {
    if (this->stopped()) return;
    Error error = attempt([&] { open(how_.expand(std::move(item))); });
    if (error) on_error(std::move(error));
  }

  /// From the outer source or any inner one. The first error wins.
  void on_error(Error error) {
    if (!error_.set(std::move(error))) return;
    outer_.cancel();  // at once, since an endless source may be holding the drain lock
    this->signal();
  }

  void on_complete() {
    outer_ended_.store(true);
    this->signal();
  }

  bool pass_directly(Inner& inner, Item& item) {
    // A lone item waits for the completion behind it, unless the drain lock is free.
    if (InnerSource::single && !this->drain_lock_.held_here()) return false;
    return this->directly([&] {
      if (!inner.queue.empty() || !way_is_clear()) return false;
      this->emit(std::move(item));
      inner.consumed();
      return true;
    });
  }

  void list(Inner& inner) {
    inner.next_listed = arrivals_.load(std::memory_order_relaxed);
    while (!arrivals_.compare_exchange_weak(inner.next_listed, &inner)) {
    }
    this->signal();
  }

  void step() {
    const bool failed = static_cast<bool>(error_);
    const bool outer_ended = outer_ended_.load();
    if (this->can_emit()) serve_all(std::exchange(waiting_, {}).first);
    if (arrivals_.load() != nullptr) serve_all(reversed(arrivals_.exchange(nullptr)));
    if (failed) return this->finish(error_.take());
    if (outer_ended && closed_ == opened_) return this->finish();
    if (waiting_.first != nullptr && this->can_emit()) this->signal();
    if (!outer_ended && owed_ != 0 && !this->stopped()) outer_.request(std::exchange(owed_, 0));
  }

  void cancel_upstream() {
    outer_.cancel();
    inners_.for_each([](Inner& inner) { inner.operation().cancel(); });
  }

  void discard() {
    if (std::exchange(discarded_, true)) return;
    // The cancelling thread may not have reached every inner yet, and misses one that has closed.
    inners_.for_each([](Inner& inner) {
      inner.operation().cancel();
      inner.queue.clear();
      inner.close();
    });
  }

 private:
  struct List {
    Inner* first = nullptr;
    Inner* last = nullptr;
  };

  bool way_is_clear() const {
    return this->credit() > 0 && waiting_.first == nullptr && !this->drain_lock_.contended() &&
           !error_;
  }

  void open(InnerSource source) {
    if constexpr (EmitsAll<InnerSource>) {
      if (source.most_items() <= how_.prefetch && emit_all(source)) return;
    }
    Inner& inner = inners_.open(std::move(source), *this);
    const Ref ref = Ref::adopt(inner);
    ++opened_;
    auto& operation = inner.operation();
    if (this->stopped()) return inner.abandon();
    operation.request(prefetch());
    const auto start = [&] { return operation.start(), true; };
    if (!(detail::pulls(operation) && this->directly(start))) start();
  }

  /// A short inner source that fits the demand needs no subscription.
  bool emit_all(InnerSource& source) {
    return this->directly([&] {
      if (!way_is_clear() || source.most_items() > this->credit() || arrivals_.load() != nullptr)
        return false;
      auto send = [this](Item&& item) { return this->emit(std::move(item)), !this->stopped(); };
      Error error = attempt([&] { std::move(source).emit_all(SinkRef<Item>(&send)); });
      if (error) on_error(std::move(error));
      ++owed_;
      this->signal();
      return true;
    });
  }

  static Inner* reversed(Inner* inner) {
    Inner* result = nullptr;
    while (inner != nullptr) {
      result = std::exchange(inner, std::exchange(inner->next_listed, result));
    }
    return result;
  }

  void serve_all(Inner* inner) {
    while (inner != nullptr) serve(*std::exchange(inner, inner->next_listed));
  }

  /// Sends at most one prefetch, so that a busy inner cannot starve the others.
  void serve(Inner& inner) {
    for (Demand turn = prefetch();;) {
      const bool completed = inner.acknowledge();
      for (; turn > 0 && !inner.queue.empty() && this->can_emit(); --turn) {
        this->emit(inner.queue.pop());
        inner.consumed();
      }
      if (!inner.queue.empty()) return keep_waiting(inner);
      if (completed) return close(inner);
      if (inner.try_unlist()) return;
    }
  }

  void keep_waiting(Inner& inner) {
    inner.next_listed = nullptr;
    (waiting_.last != nullptr ? waiting_.last->next_listed : waiting_.first) = &inner;
    waiting_.last = &inner;
  }

  void close(Inner& inner) {
    inner.close();
    ++closed_;
    ++owed_;
  }

  How how_;
  SlotPool<Inner> inners_;
  Demand opened_ = 0;  // `step` reads it only once the outer source has ended
  std::atomic<Inner*> arrivals_{nullptr};
  std::atomic<bool> outer_ended_{false};
  FirstError error_;
  List waiting_;  // inners with items that there was no demand for
  Demand closed_ = 0;
  Demand owed_ = 0;
  bool discarded_ = false;
  OperationOf<S, FlatMapOperation> outer_;
};

}  // namespace detail

/// The items of the publishers that `expand(item)` returns, as they come, from up to `concurrency`
/// publishers at once. An error cancels the rest. Fuses when the inner publishers are synchronous;
/// others reuse their room, so that it allocates by the concurrency and not by the item.
///
///     --1--2--|   flat_map(--a----b|)   ----1a-2a-1b-2b|
template <class F>
auto flat_map(F expand, Demand concurrency = default_concurrency,
              Demand prefetch = inner_prefetch) {
  detail::require(concurrency > 0, "flat_map: the concurrency must be positive");
  detail::require_prefetch(prefetch);
  return detail::flatten_operator<detail::FlatMapOperation>(std::move(expand), concurrency,
                                                            prefetch);
}

}  // namespace tandem::flux
