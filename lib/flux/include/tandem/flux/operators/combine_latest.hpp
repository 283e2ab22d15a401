#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "tandem/flux/detail/first_error.hpp"
#include "tandem/flux/detail/inbox.hpp"
#include "tandem/flux/detail/storage.hpp"
#include "tandem/flux/flux.hpp"
#include "tandem/flux/operators/map.hpp"

namespace tandem::flux {
namespace detail {

template <class S>
using LatestItems = std::vector<std::optional<ItemOf<S>>>;

/// Takes the items and ends of all sources in the order in which they came.
template <class S, class F, class R>
class CombineLatestOperation : public Actor<CombineLatestOperation<S, F, R>, R> {
 public:
  CombineLatestOperation(std::vector<S>&& sources, F&& combine, R& out)
      : Actor<CombineLatestOperation, R>(&out),
        combine_(std::move(combine)),
        latest_(sources.size()),
        missing_(sources.size()),
        running_(sources.size()) {
    for (S& source : sources) inputs_.emplace_back(std::move(source), *this, inputs_.size());
  }

  void start() {
    this->drain();
    for (Input& input : inputs_) {
      if (this->stopped()) return;
      input.operation.request(inner_prefetch);
      input.operation.start();
    }
  }

  void step() {
    while (running_ != 0 && !error_ && !this->stopped()) {
      if (!next_) {
        std::optional<Arrival> arrival = arrivals_.pop();
        if (!arrival) return;
        next_.emplace(std::move(*arrival));
      }
      if (!take(*next_)) return;
      next_.reset();
    }
    this->finish(error_ ? error_.take() : nullptr);
  }

  void cancel_upstream() {
    for (Input& input : inputs_) input.operation.cancel();
  }

  void discard() { arrivals_.clear(); }

 private:
  struct Arrival {
    std::size_t index;
    std::optional<ItemOf<S>> item;  // none for completion
  };

  struct Input {
    Input(S&& source, CombineLatestOperation& from, std::size_t position)
        : owner(from), index(position), operation(detail::connect(std::move(source), *this)) {}

    RefCount& ref_count() { return owner.ref_count(); }
    void on_next(ItemOf<S>&& item) { owner.arrive({index, std::move(item)}); }
    void on_complete() { owner.arrive({index, std::nullopt}); }
    void on_error(Error error) { owner.fail(std::move(error)); }

    CombineLatestOperation& owner;
    std::size_t index;
    Refill refill{inner_prefetch};
    OperationOf<S, Input> operation;
  };

  void arrive(Arrival&& arrival) {
    arrivals_.push(std::move(arrival));
    this->signal();
  }

  void fail(Error error) {
    if (error_.set(std::move(error))) this->signal();
  }

  /// False if it has to wait for demand.
  bool take(Arrival& arrival) {
    auto& latest = latest_[arrival.index];
    if (!arrival.item) {
      running_ = latest ? running_ - 1 : 0;
      return true;
    }
    const std::size_t missing = latest ? missing_ : missing_ - 1;
    if (missing == 0 && !this->can_emit()) return false;
    missing_ = missing;
    latest.emplace(std::move(*arrival.item));
    if (missing == 0) {
      Error error = attempt([this] { this->emit(call(combine_, std::as_const(latest_))); });
      if (error) fail(std::move(error));
    }
    Input& input = inputs_[arrival.index];
    if (const Demand n = input.refill.consume()) input.operation.request(n);
    return true;
  }

  F combine_;
  LatestItems<S> latest_;
  std::size_t missing_;  // sources without an item so far
  std::size_t running_;
  Inbox<Arrival> arrivals_;
  std::optional<Arrival> next_;
  FirstError error_;
  std::deque<Input> inputs_;
};

template <class S, class F>
struct CombineLatest : Source<ResultOf<F, const LatestItems<S>&>, false> {
  std::vector<S> sources;
  F combine;
  [[no_unique_address]] CopyableLike<S> copyable = {};

  template <class R>
  auto connect(R& out) && {
    return CombineLatestOperation<S, F, R>(std::move(sources), std::move(combine), out);
  }
};

/// Gives the sources one type, whose items are variants.
template <class F, class... S, std::size_t... I>
auto combine_mixed(std::index_sequence<I...> /*positions*/, F combine, S... sources) {
  using Any = std::variant<ItemOf<S>...>;
  std::vector<Flux<Any>> inputs{Flux<Any>(std::move(sources) | map([](ItemOf<S>&& item) {
                                            return Any(std::in_place_index<I>, std::move(item));
                                          }))...};
  auto unpack = [combine = std::move(combine)](const LatestItems<Flux<Any>>& latest) mutable {
    return call(combine, std::get<I>(*latest[I])...);
  };
  return CombineLatest<Flux<Any>, decltype(unpack)>{{}, std::move(inputs), std::move(unpack)};
}

}  // namespace detail

/// `combine(const items&...)` of the latest item of each source, for each item that comes once all
/// have given one. It completes when all sources have, or when one completes without an item.
///
///     -1---2-----|   ---a----b|   combine_latest   ---1a-2a-2b|
template <class F, Publisher... S>
  requires(sizeof...(S) > 0)
auto combine_latest(F combine, S... sources) {
  if constexpr (std::is_invocable_v<F&, const ItemOf<S>&...>) {
    return detail::combine_mixed(std::index_sequence_for<S...>(), std::move(combine),
                                 std::move(sources)...);
  } else {
    static_assert(detail::never_true<F>, "flux: the function must take one item of each source");
    return detail::Invalid{};
  }
}

/// The same for a number of sources known at run time, with a std::vector of copies for each row.
/// Without a source it completes at once.
template <Publisher S>
auto combine_latest(std::vector<S> sources) {
  auto copy = [](const detail::LatestItems<S>& latest) {
    std::vector<ItemOf<S>> row;
    row.reserve(latest.size());
    for (const auto& item : latest) row.push_back(*item);
    return row;
  };
  return detail::CombineLatest<S, decltype(copy)>{{}, std::move(sources), copy};
}

}  // namespace tandem::flux
