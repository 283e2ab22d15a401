#pragma once

#include <utility>

#include "tandem/flux/detail/actor.hpp"
#include "tandem/flux/detail/borrow.hpp"
#include "tandem/flux/publisher.hpp"

// A synchronous publisher gives a cursor, which has no atomics and which the compiler can inline
// from end to end:
//
//   bool drain(sink, halted)  Passes items to `bool sink(Item&&)`. Returns false as soon as the
//   sink
//                             does or `halted()` is true, and may then be called again. Returns
//                             true at the end, and on every later call. An error is an exception.
//   bool finished() const     Whether it is known, without running user code, that no item is left.
//
// It may also have `Demand most_items() const`. Once erased, a publisher that is known to be short
// can then still be emitted whole, with no subscription.

namespace tandem::flux::detail {

template <class S>
concept Bounded = S::synchronous && requires(const S& source) { source.most_items(); };

template <class S>
using CursorOf = decltype(std::declval<S>().cursor());

struct NeverHalted {
  constexpr bool operator()() const { return false; }
};

/// A publisher that is known only at run time to be synchronous, since a part of it is erased. If
/// `drainable()`, then `drain_all(sink)` passes its items to `sink`, once, and throws its error.
template <class S>
concept MayDrain = requires(const S& source) { source.drainable(); };

/// Such a publisher as a cursor, which cannot go on once its sink has returned false.
template <class S>
struct OnePass : Source<ItemOf<S>, S::single, true> {
  S source;

  OnePass cursor() && { return std::move(*this); }

  template <class Sink>
  bool drain(Sink&& sink, const NeverHalted& /*halted*/) {
    std::move(source).drain_all(sink);
    return true;
  }
};

/// Runs a synchronous publisher to its end on this thread.
template <class S, class F>
void for_each_item(S source, F&& consume) {
  using T = ItemOf<S>;
  auto cursor = std::move(source).cursor();
  cursor.drain(item_sink<T, ReadsOnly<std::remove_cvref_t<F>, T>>([&consume]<class U>(U&& item) {
                 consume(std::forward<U>(item));
                 return true;
               }),
               NeverHalted{});
}

/// Drives a cursor by demand.
template <class S, class R>
class PullOperation : public Actor<PullOperation<S, R>, R> {
 public:
  PullOperation(S&& source, R& out)
      : Actor<PullOperation, R>(&out), cursor_(std::move(source).cursor()) {}

  void start() { this->drain(); }
  bool pulls() const { return true; }

  void step() {
    bool ended = false;
    Error error = attempt([&] { ended = this->emit_from(cursor_); });
    if (ended || error) this->finish(std::move(error));
  }

 private:
  CursorOf<S> cursor_;
};

}  // namespace tandem::flux::detail
