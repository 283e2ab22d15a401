#pragma once

#include <mutex>
#include <optional>
#include <utility>

#include "tandem/flux/detail/flatten.hpp"
#include "tandem/flux/detail/slots.hpp"

namespace tandem::flux {
namespace detail {

/// Demand and items pass straight between the current inner and the receiver. `step` starts the
/// next inner or ends the sequence, but not while an item of the one before is on its way.
template <class S, class F, class R>
class SwitchMapOperation : public Actor<SwitchMapOperation<S, F, R>, R> {
  using InnerSource = InnerOf<S, F>;
  using Lock = std::unique_lock<std::mutex>;

 public:
  SwitchMapOperation(S&& source, F&& expand, R& out)
      : Actor<SwitchMapOperation, R>(&out),
        expand_(std::move(expand)),
        outer_(detail::connect(std::move(source), *this)) {}

  void start() {
    outer_.request(unbounded);
    this->drain();
    if (!this->stopped()) outer_.start();
  }

  void request(Demand n) {
    Lock lock(mutex_);
    add_demand(this->requested_, n);
    Inner* inner = current_;
    if (inner == nullptr) return;
    const Ref ref(*inner);
    lock.unlock();
    inner->operation().request(n);
  }

  void on_next(ItemOf<S>&& item) {
    Lock lock(mutex_);
    [[maybe_unused]] const auto replaced = std::move(pending_);  // destroyed outside the lock
    pending_.emplace(std::move(item));
    drop_current(lock);
    this->signal();
  }

  void on_error(Error error) {
    Lock lock(mutex_);
    if (!error_) error_ = std::move(error);
    drop_current(lock);
    this->signal();
  }

  void on_complete() {
    Lock lock(mutex_);
    outer_ended_ = true;
    lock.unlock();
    this->signal();
  }

  void step() {
    Lock lock(mutex_);
    if (passing_ || current_ != nullptr) return;
    std::optional<ItemOf<S>> item = std::move(pending_);
    pending_.reset();
    Error error = error_;
    const bool ended = error || (outer_ended_ && !item);
    lock.unlock();
    if (!ended && item) error = attempt([&] { open(expand_(std::move(*item))); });
    if (ended || error) this->finish(std::move(error));
  }

  void cancel_upstream() {
    outer_.cancel();
    Lock lock(mutex_);
    drop_current(lock);
  }

 private:
  struct Inner final : Slot<Inner, InnerSource> {
    explicit Inner(SwitchMapOperation& from) : owner(from) {}

    void on_next(ItemOf<InnerSource>&& item) { owner.pass(*this, std::move(item)); }
    void on_error(Error error) { owner.end(*this, std::move(error)); }
    void on_complete() { on_error(nullptr); }

    SwitchMapOperation& owner;
  };

  void open(InnerSource source) {
    Inner& inner = inners_.open(std::move(source), *this);
    const Ref ref = Ref::adopt(inner);
    Lock lock(mutex_);
    const bool outdated = pending_ || error_ || this->stopped();
    const Demand unmet = this->credit();
    if (!outdated) current_ = &inner;
    lock.unlock();
    if (outdated) return inner.abandon();
    if (unmet > 0) inner.operation().request(unmet);
    inner.operation().start();
  }

  void pass(Inner& inner, ItemOf<InnerSource>&& item) {
    Lock lock(mutex_);
    if (current_ != &inner) return;
    passing_ = true;
    ++this->emitted_;
    lock.unlock();
    this->out_->on_next(std::move(item));
    lock.lock();
    passing_ = false;
    const bool dropped = current_ != &inner;
    lock.unlock();
    if (dropped) this->signal();
  }

  void end(Inner& inner, Error error) {
    Lock lock(mutex_);
    if (current_ != &inner) return;
    current_ = nullptr;
    error_ = std::move(error);
    const bool failed = error_ != nullptr;
    lock.unlock();
    inner.close();
    if (failed) outer_.cancel();
    this->signal();
  }

  /// Unlocks.
  void drop_current(Lock& lock) {
    Inner* inner = std::exchange(current_, nullptr);
    lock.unlock();
    if (inner != nullptr) inner->abandon();
  }

  F expand_;
  std::mutex mutex_;  // guards the next five, and the counts of demand
  Inner* current_ = nullptr;
  std::optional<ItemOf<S>> pending_;
  bool passing_ = false;
  bool outer_ended_ = false;
  Error error_;
  SlotPool<Inner> inners_;
  OperationOf<S, SwitchMapOperation> outer_;
};

}  // namespace detail

/// The items of the publisher that `expand(item)` returns for the latest item; each item cancels
/// the publisher of the one before. It asks its source for everything.
///
///     --1-----2--|   switch_map(--a----b|)   ----1a----2a----2b|
template <class F>
auto switch_map(F expand) {
  return detail::item_operator(std::move(expand), []<class S>(S source, F f) {
    using Inner = detail::InnerOf<S, F>;
    if constexpr (Publisher<Inner>) {
      return detail::Lifted<detail::SwitchMapOperation, S, F, ItemOf<Inner>, false>{
          {}, std::move(source), std::move(f)};
    } else {
      static_assert(detail::never_true<S>,
                    "flux: the function must return a publisher; map takes others");
      return detail::Invalid{};
    }
  });
}

}  // namespace tandem::flux
