#pragma once

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "tandem/flux/detail/connect.hpp"

namespace tandem::flux::detail {

/// A stage is the logic of an operator that gives at most one item for each item, and perhaps one
/// at the end. It is written once, and runs both in a cursor and in an operation. It defines
/// `bool next(In&&, emit)`, where false ends the sequence, and hides what differs below.
template <class T>
struct Stage {
  using Item = T;
  static constexpr bool single = false;   // gives at most one item, whatever its source
  static constexpr bool drops = false;    // an item that gives nothing must be asked for again
  static constexpr bool borrows = false;  // `next` also takes a const item, and may emit it
  static constexpr bool trails = false;   // has `bool has_last() const` and `Item last()`

  static Demand ratio() { return 1; }          // items to ask for, for each one asked of it
  static Demand lead() { return 0; }           // items to ask for at the start, and drop
  static Demand limit() { return unbounded; }  // items to ask for in all
};

template <class S, class St>
class StageCursor {
 public:
  StageCursor(S&& source, St&& stage)
      : upstream_(std::move(source).cursor()),
        stage_(std::move(stage)),
        ended_(stage_.limit() == 0) {}

  template <class Sink, class Halted>
  bool drain(Sink&& sink, const Halted& halted) {
    if (!ended_ && !drain_upstream(sink, halted)) return false;
    if constexpr (St::trails) {
      if (!std::exchange(flushed_, true) && stage_.has_last()) return sink(stage_.last());
    }
    return true;
  }

  bool finished() const {
    if constexpr (St::trails) {
      if (!flushed_ && stage_.has_last()) return false;
    }
    return ended_ || upstream_.finished();
  }

 private:
  template <class Sink>
  struct Emit {
    Sink& sink;
    bool& wanted;

    void operator()(ItemOf<St>&& result) const { wanted = sink(std::move(result)); }
    void operator()(const ItemOf<St>& result) const { wanted = lend(sink, result); }
  };

  template <class Sink, class Halted>
  bool drain_upstream(Sink& sink, const Halted& halted) {
    bool wanted = true;
    bool open = true;
    const bool exhausted =
        upstream_.drain(item_sink<ItemOf<S>, St::borrows>([&]<class U>(U&& item) {
                          open = stage_.next(std::forward<U>(item), Emit<Sink>{sink, wanted});
                          return open && wanted;
                        }),
                        halted);
    ended_ = exhausted || !open;
    return ended_ && wanted;
  }

  CursorOf<S> upstream_;
  St stage_;
  bool ended_;
  bool flushed_ = false;
};

template <class S, class St, class R>
class StageOperation {
 public:
  StageOperation(S&& source, St&& stage, R& out)
      : out_(out),
        stage_(std::move(stage)),
        ratio_(stage_.ratio()),
        limit_(stage_.limit()),
        upstream_(detail::connect(std::move(source), *this)) {}

  void start() {
    if (limit_ == 0) return out_.on_complete();
    if (const Demand lead = stage_.lead()) upstream_.request(lead);
    upstream_.start();
  }

  bool pulls() const { return detail::pulls(upstream_); }
  RefCount& ref_count() { return out_.ref_count(); }

  void request(Demand n) {
    if (!St::drops && !St::trails && limit_ == unbounded) return upstream_.request(n);
    const Demand before = add_demand(requested_, n);
    const Demand asked = upstream_total(before);
    const Demand wanted = upstream_total(plus(before, n));
    if (wanted > asked) upstream_.request(remaining(wanted, asked));
    if constexpr (St::trails) {
      if (last_waits_.load()) send_last();
    }
  }

  void cancel() {
    if (limit_ != 0) upstream_.cancel();
  }

  void on_next(ItemOf<S>&& item) {
    if (ended_) return;
    bool open = false;
    const Demand emitted_before = emitted_;
    Error error = attempt([&] {
      open = stage_.next(std::move(item), [this](ItemOf<St>&& result) {
        if constexpr (St::drops || St::trails) ++emitted_;
        out_.on_next(std::move(result));
      });
    });
    if (!open) {
      upstream_.cancel();
      return error ? on_error(std::move(error)) : on_complete();
    }
    if constexpr (St::drops) replace_dropped(emitted_ == emitted_before);
  }

  void on_error(Error error) {
    if (!std::exchange(ended_, true)) out_.on_error(std::move(error));
  }

  void on_complete() {
    if (std::exchange(ended_, true)) return;
    if constexpr (St::trails) {
      if (stage_.has_last()) {
        last_waits_.store(true);
        return send_last();
      }
    }
    out_.on_complete();
  }

 private:
  Demand upstream_total(Demand requested) const {
    return std::min(times(requested, ratio_), limit_);
  }

  /// Dropped items are asked for again in one batch, when upstream has no demand left.
  void replace_dropped(bool dropped) {
    dropped_ += dropped ? 1 : 0;
    if (dropped_ != 0 && emitted_ + dropped_ == requested_.load(std::memory_order_relaxed)) {
      upstream_.request(std::exchange(dropped_, 0));
    }
  }

  void send_last() {
    if (requested_.load() <= emitted_ || !last_waits_.exchange(false)) return;
    signal_end(out_, attempt([this] { out_.on_next(stage_.last()); }));
  }

  R& out_;
  St stage_;
  const Demand ratio_;
  const Demand limit_;
  std::atomic<Demand> requested_{0};
  Demand emitted_ = 0;
  Demand dropped_ = 0;
  bool ended_ = false;
  std::atomic<bool> last_waits_{false};
  OperationOf<S, StageOperation> upstream_;
};

template <class S, class St>
struct Staged : Source<ItemOf<St>, S::single || St::single, S::synchronous> {
  S source;
  St stage;

  Demand most_items() const
    requires Bounded<S>
  {
    return plus(source.most_items(), St::trails ? 1 : 0);
  }

  bool drainable() const
    requires(MayDrain<S> && !S::single)
  {
    return source.drainable();
  }

  template <class Sink>
  void drain_all(Sink& sink) && {
    StageCursor<OnePass<S>, St>({{}, std::move(source)}, std::move(stage))
        .drain(sink, NeverHalted{});
  }

  auto cursor() && { return StageCursor<S, St>(std::move(source), std::move(stage)); }

  template <class R>
  auto connect(R& out) && {
    return StageOperation<S, St, R>(std::move(source), std::move(stage), out);
  }
};

template <class S, class St>
auto staged(S source, St stage) {
  return Staged<S, St>{{}, std::move(source), std::move(stage)};
}

/// The operator whose stage is `St<item type>{args...}`.
template <template <class> class St, class... Args>
auto stage_operator(Args... args) {
  return Operator{[args...]<class S>(S source) {
    return detail::staged(std::move(source), St<ItemOf<S>>{{}, args...});
  }};
}

/// The operator whose stage is `St<item type, F>{f}`, for a function of the item.
template <template <class, class> class St, class F>
auto function_stage_operator(F function) {
  return item_operator(std::move(function), []<class S>(S source, F f) {
    return detail::staged(std::move(source), St<ItemOf<S>, F>{{}, std::move(f)});
  });
}

}  // namespace tandem::flux::detail
