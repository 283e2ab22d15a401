#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "tandem/flux/detail/queued_subscriber.hpp"
#include "tandem/flux/detail/storage.hpp"
#include "tandem/flux/operators/map.hpp"

namespace tandem::flux {
namespace detail {

/// Zips whatever `Upstreams` holds; it has `for_each(f)`, `size()`, and `pop()` for one row.
template <template <class, class> class Upstreams, class Sources, class R>
class ZipOperation : public Actor<ZipOperation<Upstreams, Sources, R>, R> {
 public:
  ZipOperation(Sources&& sources, R& out)
      : Actor<ZipOperation, R>(&out), upstreams_(std::move(sources), *this) {}

  /// The sources start in order, and under the drain lock for as long as they pull.
  void start() {
    this->drain_lock_.claim();
    bool locked = true;
    upstreams_.for_each([&](auto& upstream) {
      if (locked) finish_if_ended();
      if (!upstream.pulls() && std::exchange(locked, false)) this->drain();
      upstream.start();
    });
    if (locked) this->drain();
  }

  void step() {
    while (this->can_emit() && upstreams_.size() != 0 &&
           !any([](auto& in) { return in.empty(); })) {
      this->emit(upstreams_.pop());
      upstreams_.for_each([](auto& upstream) { upstream.consumed(); });
    }
    finish_if_ended();
  }

  void cancel_upstream() {
    upstreams_.for_each([](auto& upstream) { upstream.cancel(); });
  }

  void discard() {
    upstreams_.for_each([](auto& upstream) { upstream.clear(); });
  }

 private:
  void finish_if_ended() {
    bool ended = upstreams_.size() == 0;
    Error error;
    upstreams_.for_each([&](auto& upstream) {
      if (!upstream.ended()) return;
      ended = ended || upstream.empty();
      if (!error) error = upstream.take_error();
    });
    if (ended || error) this->finish(std::move(error));
  }

  template <class Test>
  bool any(Test test) {
    bool found = false;
    upstreams_.for_each([&](auto& upstream) { found = found || test(upstream); });
    return found;
  }

  Upstreams<Sources, ZipOperation> upstreams_;
};

/// Builds an element that cannot be moved in its place in a std::tuple.
template <class T>
struct InPlace {
  template <class Make>
  explicit InPlace(Make make) : value(make()) {}

  T value;
};

template <class Sources, class Owner>
class UpstreamTuple;

template <class... S, class Owner>
class UpstreamTuple<std::tuple<S...>, Owner> {
 public:
  UpstreamTuple(std::tuple<S...>&& sources, Owner& owner)
      : UpstreamTuple(sources, owner, std::index_sequence_for<S...>{}) {}

  static constexpr std::size_t size() { return sizeof...(S); }

  template <class F>
  void for_each(F&& f) {
    std::apply([&](auto&... upstream) { (f(upstream.value), ...); }, upstreams_);
  }

  std::tuple<ItemOf<S>...> pop() {
    return std::apply([](auto&... in) { return std::tuple<ItemOf<S>...>{in.value.pop()...}; },
                      upstreams_);
  }

 private:
  template <std::size_t... I>
  UpstreamTuple(std::tuple<S...>& sources, Owner& owner, std::index_sequence<I...> /*indices*/)
      : upstreams_(maker(std::get<I>(sources), owner)...) {}

  template <class One>
  static auto maker(One& source, Owner& owner) {
    return [&] { return QueuedSubscriber<One, Owner>(std::move(source), owner, inner_prefetch); };
  }

  std::tuple<InPlace<QueuedSubscriber<S, Owner>>...> upstreams_;
};

template <class Sources, class Owner>
class UpstreamList {
  using S = typename Sources::value_type;

 public:
  UpstreamList(Sources&& sources, Owner& owner) : upstreams_(sources.size()) {
    for (std::size_t i = 0; i < size(); ++i) {
      upstreams_[i].fill(
          [&] { return QueuedSubscriber<S, Owner>(std::move(sources[i]), owner, inner_prefetch); });
    }
  }

  std::size_t size() const { return upstreams_.size(); }

  template <class F>
  void for_each(F&& f) {
    for (auto& upstream : upstreams_) f(*upstream);
  }

  std::vector<ItemOf<S>> pop() {
    std::vector<ItemOf<S>> row;
    row.reserve(size());
    for (auto& upstream : upstreams_) row.push_back(upstream->pop());
    return row;
  }

 private:
  std::vector<LateInit<QueuedSubscriber<S, Owner>>> upstreams_;
};

/// Drains the first source, and for each of its items takes one from every other.
template <class First, class... More>
class ZipCursor {
 public:
  explicit ZipCursor(First&& first, More&&... more)
      : first_(std::move(first).cursor()), more_(maker(more)...) {}

  bool finished() const { return ended_ || first_.finished() || another_finished(); }

  template <class Sink, class Halted>
  bool drain(Sink&& sink, const Halted& halted) {
    if (finished()) return true;
    bool wanted = true;
    const bool exhausted = first_.drain(
        [&](ItemOf<First>&& item) {
          ended_ = !fill_row<0>(sink, halted, wanted, std::move(item)) || another_finished();
          return wanted && !ended_;
        },
        halted);
    return wanted && !halted() && (exhausted || ended_);
  }

 private:
  template <class S>
  static auto maker(S& source) {
    return [&] { return std::move(source).cursor(); };
  }

  bool another_finished() const {
    return std::apply([](const auto&... other) { return (other.value.finished() || ...); }, more_);
  }

  /// False if a source had no item for the row.
  template <std::size_t I, class Sink, class Halted, class... Got>
  bool fill_row(Sink& sink, const Halted& halted, bool& wanted, Got... got) {
    if constexpr (I == sizeof...(More)) {
      wanted = sink(std::tuple<Got...>(std::move(got)...));
      return true;
    } else {
      bool filled = false;
      std::get<I>(more_).value.drain(
          [&](std::tuple_element_t<I, std::tuple<ItemOf<More>...>>&& item) {
            filled = fill_row<I + 1>(sink, halted, wanted, std::move(got)..., std::move(item));
            return false;
          },
          halted);
      return filled;
    }
  }

  CursorOf<First> first_;
  std::tuple<InPlace<CursorOf<More>>...> more_;
  bool ended_ = false;
};

template <class... S>
struct Zip : Source<std::tuple<ItemOf<S>...>, (S::single && ...), (S::synchronous && ...)> {
  std::tuple<S...> sources;

  auto cursor() && { return std::make_from_tuple<ZipCursor<S...>>(std::move(sources)); }

  template <class R>
  auto connect(R& out) && {
    return ZipOperation<UpstreamTuple, std::tuple<S...>, R>(std::move(sources), out);
  }
};

template <class S>
struct ZipList : Source<std::vector<ItemOf<S>>, S::single> {
  std::vector<S> sources;
  [[no_unique_address]] CopyableLike<S> copyable = {};

  template <class R>
  auto connect(R& out) && {
    return ZipOperation<UpstreamList, std::vector<S>, R>(std::move(sources), out);
  }
};

}  // namespace detail

/// A std::tuple of the first items of all sources, then of the second items, and so on. It
/// completes once one source is done and drained, even without demand, and cancels the rest. Fuses.
///
///     --1--2--3|   ---a---b|   zip   ---1a--2b|
template <Publisher... S>
auto zip(S... sources) {
  static_assert(sizeof...(S) > 0, "flux: zip needs a source");
  return detail::Zip<S...>{{}, std::tuple<S...>(std::move(sources)...)};
}

/// The same, with `combine(items...)` in place of each tuple.
template <class F, Publisher... S>
  requires(!Publisher<F> && sizeof...(S) > 0)
auto zip(F combine, S... sources) {
  if constexpr (std::is_invocable_v<F&, ItemOf<S>...>) {
    return flux::zip(std::move(sources)...) |
           map([combine = std::move(combine)](std::tuple<ItemOf<S>...>&& row) mutable {
             return std::apply(combine, std::move(row));
           });
  } else {
    static_assert(detail::never_true<F>, "flux: the function must take one item of each source");
    return detail::Invalid{};
  }
}

/// The same for a number of sources known at run time, with a std::vector for each row. Without a
/// source it completes at once.
template <Publisher S>
auto zip(std::vector<S> sources) {
  return detail::ZipList<S>{{}, std::move(sources)};
}

template <Publisher Other>
auto zip_with(Other other) {
  return Operator{[other = std::move(other)](auto source) mutable {
    return flux::zip(std::move(source), std::move(other));
  }};
}

template <Publisher Other, class F>
auto zip_with(Other other, F combine) {
  return Operator{[other = std::move(other), combine = std::move(combine)](auto source) mutable {
    return flux::zip(std::move(combine), std::move(source), std::move(other));
  }};
}

}  // namespace tandem::flux
