#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "tandem/flux/detail/inlet.hpp"
#include "tandem/flux/detail/storage.hpp"
#include "tandem/flux/operators/map.hpp"

namespace tandem::flux {
namespace detail {

/// Zips whatever `Inlets` holds; it has `for_each(f)`, `size()`, and `pop()` for one row.
template <template <class, class> class Inlets, class Sources, class R>
class ZipOperation : public Actor<ZipOperation<Inlets, Sources, R>, R> {
 public:
  ZipOperation(Sources&& sources, R& out)
      : Actor<ZipOperation, R>(&out), inlets_(std::move(sources), *this) {}

  void start() {
    this->gate_.claim();
    inlets_.for_each([](auto& inlet) { inlet.pulls() ? inlet.start() : void(); });
    this->drain();
    inlets_.for_each([](auto& inlet) { inlet.pulls() ? void() : inlet.start(); });
  }

  void step() {
    while (this->can_emit() && inlets_.size() != 0 && !any([](auto& in) { return in.empty(); })) {
      this->emit(inlets_.pop());
      inlets_.for_each([](auto& inlet) { inlet.consumed(); });
    }
    bool ended = inlets_.size() == 0;
    Error error;
    inlets_.for_each([&](auto& inlet) {
      if (!inlet.ended()) return;
      ended = ended || inlet.empty();
      if (!error) error = inlet.take_error();
    });
    if (ended || error) this->finish(std::move(error));
  }

  void cancel_upstream() {
    inlets_.for_each([](auto& inlet) { inlet.cancel(); });
  }

  void discard() {
    inlets_.for_each([](auto& inlet) { inlet.clear(); });
  }

 private:
  template <class Test>
  bool any(Test test) {
    bool found = false;
    inlets_.for_each([&](auto& inlet) { found = found || test(inlet); });
    return found;
  }

  Inlets<Sources, ZipOperation> inlets_;
};

/// Builds an element that cannot be moved in its place in a std::tuple.
template <class T>
struct InPlace {
  template <class Make>
  explicit InPlace(Make make) : value(make()) {}

  T value;
};

template <class Sources, class Owner>
class InletTuple;

template <class... S, class Owner>
class InletTuple<std::tuple<S...>, Owner> {
 public:
  InletTuple(std::tuple<S...>&& sources, Owner& owner)
      : InletTuple(sources, owner, std::index_sequence_for<S...>{}) {}

  static constexpr std::size_t size() { return sizeof...(S); }

  template <class F>
  void for_each(F&& f) {
    std::apply([&](auto&... inlet) { (f(inlet.value), ...); }, inlets_);
  }

  std::tuple<ItemOf<S>...> pop() {
    return std::apply([](auto&... in) { return std::tuple<ItemOf<S>...>{in.value.pop()...}; },
                      inlets_);
  }

 private:
  template <std::size_t... I>
  InletTuple(std::tuple<S...>& sources, Owner& owner, std::index_sequence<I...> /*indices*/)
      : inlets_(maker(std::get<I>(sources), owner)...) {}

  template <class One>
  static auto maker(One& source, Owner& owner) {
    return [&] { return Inlet<One, Owner>(std::move(source), owner, inner_prefetch); };
  }

  std::tuple<InPlace<Inlet<S, Owner>>...> inlets_;
};

template <class Sources, class Owner>
class InletList {
  using S = typename Sources::value_type;

 public:
  InletList(Sources&& sources, Owner& owner) : inlets_(sources.size()) {
    for (std::size_t i = 0; i < size(); ++i) {
      inlets_[i].fill(
          [&] { return Inlet<S, Owner>(std::move(sources[i]), owner, inner_prefetch); });
    }
  }

  std::size_t size() const { return inlets_.size(); }

  template <class F>
  void for_each(F&& f) {
    for (auto& inlet : inlets_) f(*inlet);
  }

  std::vector<ItemOf<S>> pop() {
    std::vector<ItemOf<S>> row;
    row.reserve(size());
    for (auto& inlet : inlets_) row.push_back(inlet->pop());
    return row;
  }

 private:
  std::vector<Box<Inlet<S, Owner>>> inlets_;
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
    return ZipOperation<InletTuple, std::tuple<S...>, R>(std::move(sources), out);
  }
};

template <class S>
struct ZipList : Source<std::vector<ItemOf<S>>, S::single> {
  std::vector<S> sources;
  [[no_unique_address]] CopyableLike<S> copyable = {};

  template <class R>
  auto connect(R& out) && {
    return ZipOperation<InletList, std::vector<S>, R>(std::move(sources), out);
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
