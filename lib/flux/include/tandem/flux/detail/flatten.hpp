#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "tandem/flux/detail/follow.hpp"
#include "tandem/flux/detail/queued_subscriber.hpp"
#include "tandem/flux/detail/storage.hpp"

// What flat_map and concat_map have in common: with synchronous inner sources, or with at most one
// inner source, there is nothing to interleave.

namespace tandem::flux::detail {

template <class S, class F>
using InnerOf = ResultOf<F, ItemOf<S>>;

template <class F>
struct Expansion {
  F expand;
  Demand concurrency;
  Demand prefetch;
};

template <class S, class F>
class FlattenCursor {
 public:
  FlattenCursor(S&& source, F&& expand)
      : outer_(std::move(source).cursor()), expand_(std::move(expand)) {}

  bool finished() const { return (!inner_ || inner_->finished()) && outer_.finished(); }

  template <class Sink, class Halted>
  bool drain(Sink&& sink, const Halted& halted) {
    if (inner_ && !drain_inner(sink, halted)) return false;
    return outer_.drain(item_sink<ItemOf<S>, ReadsOnly<F, ItemOf<S>>>([&]<class U>(U&& item) {
                          inner_.fill([&] { return expand_(std::forward<U>(item)).cursor(); });
                          return drain_inner(sink, halted);
                        }),
                        halted);
  }

 private:
  template <class Sink, class Halted>
  bool drain_inner(Sink& sink, const Halted& halted) {
    if (!inner_->drain(sink, halted)) return false;
    inner_.reset();
    return true;
  }

  CursorOf<S> outer_;
  F expand_;
  LateInit<CursorOf<InnerOf<S, F>>> inner_;
};

/// Synchronous inner sources under an outer one that is not.
template <class S, class F, class R>
class FlattenOperation : public Actor<FlattenOperation<S, F, R>, R> {
 public:
  FlattenOperation(S&& source, Expansion<F>&& how, R& out)
      : Actor<FlattenOperation, R>(&out),
        expand_(std::move(how.expand)),
        outer_(std::move(source), *this, std::min(how.concurrency, default_prefetch)) {}

  bool pulls() const { return outer_.pulls(); }

  void start() {
    this->drain_lock_.claim();
    if (pulls()) outer_.start();
    this->drain();
    if (!pulls()) outer_.start();
  }

  void cancel_upstream() { outer_.cancel(); }

  bool take_directly(ItemOf<S>& item) {
    return this->directly([&] {
      if (inner_ || !outer_.empty()) return false;
      open(std::move(item));
      return true;
    });
  }

  void step() {
    if (inner_) advance([] {});
    while (!inner_ && !this->stopped() && !outer_.empty()) open(outer_.pop());
    if (!inner_ && outer_.drained()) this->finish(outer_.take_error());
  }

  void discard() {
    inner_.reset();
    outer_.clear();
  }

 private:
  void open(ItemOf<S>&& item) {
    advance([&] { inner_.fill([&] { return expand_(std::move(item)).cursor(); }); });
  }

  template <class Prepare>
  void advance(Prepare&& prepare) {
    bool ended = false;
    Error error = attempt([&] {
      prepare();
      ended = this->emit_from(*inner_);
    });
    if (error) return this->finish(std::move(error));
    if (!ended) return;
    inner_.reset();
    outer_.consumed();
  }

  F expand_;
  LateInit<CursorOf<InnerOf<S, F>>> inner_;
  QueuedSubscriber<S, FlattenOperation> outer_;
};

template <class S, class F>
struct Flatten : Source<ItemOf<InnerOf<S, F>>, S::single && InnerOf<S, F>::single, S::synchronous> {
  S source;
  Expansion<F> how;

  auto cursor() && { return FlattenCursor<S, F>(std::move(source), std::move(how.expand)); }

  template <class R>
  auto connect(R& out) && {
    return FlattenOperation<S, F, R>(std::move(source), std::move(how), out);
  }
};

template <class T, class F>
struct BindPlan {
  using Next = ResultOf<F, T>;
  F expand;
  ResetOnCopy<std::optional<T>> item = {};

  void absorb(T&& value) { item.value.emplace(std::move(value)); }
  static bool follows(const Error& error, bool empty) { return !error && !empty; }
  Next next(const Error& /*cause*/) { return expand(std::move(*item.value)); }
};

/// Picks the cheapest way to flatten; `General<S, Expansion<F>, R>` is the operation for the rest.
template <template <class, class, class> class General, class F>
auto flatten_operator(F function, Demand concurrency, Demand prefetch) {
  return item_operator(std::move(function), [=]<class S>(S source, F expand) {
    using Inner = InnerOf<S, F>;
    if constexpr (!Publisher<Inner>) {
      static_assert(never_true<S>, "flux: the function must return a publisher; map takes others");
      return Invalid{};
    } else if constexpr (S::single && !(S::synchronous && Inner::synchronous)) {
      return followed<Inner::single>(std::move(source), BindPlan<ItemOf<S>, F>{std::move(expand)});
    } else if constexpr (Inner::synchronous) {
      return Flatten<S, F>{{}, std::move(source), {std::move(expand), concurrency, prefetch}};
    } else {
      return Lifted<General, S, Expansion<F>, ItemOf<Inner>, false>{
          {}, std::move(source), {std::move(expand), concurrency, prefetch}};
    }
  });
}

}  // namespace tandem::flux::detail
