#pragma once

#include <atomic>
#include <cstddef>
#include <utility>
#include <vector>

#include "tandem/flux/detail/common.hpp"
#include "tandem/flux/detail/storage.hpp"

namespace tandem::flux {
namespace detail {

template <class S, class R>
class FirstOperation {
 public:
  FirstOperation(std::vector<S>&& sources, R& out) : out_(out), candidates_(sources.size()) {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      candidates_[i].fill([&] { return Candidate(*this, std::move(sources[i])); });
    }
  }

  void start() {
    if (candidates_.empty()) return out_.on_complete();
    for (auto& candidate : candidates_) {
      if (winner_.load() == nullptr && !cancelled_.load()) candidate->operation.start();
    }
  }

  void request(Demand n) {
    if (Candidate* winner = winner_.load()) return winner->operation.request(n);
    for (auto& candidate : candidates_) candidate->operation.request(n);
  }

  void cancel() {
    cancelled_.store(true);
    cancel_all_but(nullptr);
  }

 private:
  struct Candidate {
    Candidate(FirstOperation& first, S&& source)
        : owner(first), operation(detail::connect(std::move(source), *this)) {}

    RefCount& ref_count() { return owner.out_.ref_count(); }
    void on_complete() { on_error(nullptr); }

    void on_next(ItemOf<S>&& item) {
      if (owner.wins(*this)) owner.out_.on_next(std::move(item));
    }

    void on_error(Error error) {
      if (owner.wins(*this)) signal_end(owner.out_, std::move(error));
    }

    FirstOperation& owner;
    OperationOf<S, Candidate> operation;
  };

  bool wins(Candidate& candidate) {
    Candidate* winner = winner_.load(std::memory_order_relaxed);
    if (winner != nullptr || !winner_.compare_exchange_strong(winner, &candidate)) {
      return winner == &candidate;
    }
    cancel_all_but(&candidate);
    return true;
  }

  void cancel_all_but(const Candidate* spared) {
    for (auto& candidate : candidates_) {
      if (&*candidate != spared) candidate->operation.cancel();
    }
  }

  R& out_;
  std::atomic<Candidate*> winner_{nullptr};
  std::atomic<bool> cancelled_{false};
  std::vector<LateInit<Candidate>> candidates_;
};

template <class S, bool Single>
struct First : Source<ItemOf<S>, Single> {
  std::vector<S> sources;
  [[no_unique_address]] CopyableLike<S> copyable = {};

  template <class R>
  auto connect(R& out) && {
    return FirstOperation<S, R>(std::move(sources), out);
  }
};

}  // namespace detail

/// The source that signals first, whether an item, an error or completion. The rest are cancelled.
///
///     ----1--2|   --a----b|   first   --a----b|
template <Publisher One, Publisher... More>
auto first(One one, More... more) {
  detail::First<detail::CommonPublisher<One, More...>, (One::single && ... && More::single)> all;
  all.sources.reserve(1 + sizeof...(More));
  all.sources.emplace_back(std::move(one));
  (all.sources.emplace_back(std::move(more)), ...);
  return all;
}

/// The same for a number of sources known at run time. Without a source it completes at once.
template <Publisher S>
auto first(std::vector<S> sources) {
  return detail::First<S, S::single>{{}, std::move(sources)};
}

}  // namespace tandem::flux
