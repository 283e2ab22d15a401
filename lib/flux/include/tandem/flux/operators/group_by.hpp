#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <utility>

#include "tandem/flux/context.hpp"
#include "tandem/flux/detail/group_feed.hpp"
#include "tandem/flux/detail/keyed.hpp"
#include "tandem/flux/detail/unicast_source.hpp"
#include "tandem/flux/flux.hpp"
#include "tandem/flux/subscribe.hpp"

namespace tandem::flux {

/// The items of one key. It can be subscribed to once.
template <class Key, class T>
class GroupedFlux : public Flux<T> {
 public:
  GroupedFlux(Key key, Flux<T> items) : Flux<T>(std::move(items)), key_(std::move(key)) {}

  const Key& key() const { return key_; }

 private:
  Key key_;
};

namespace detail {

/// Every item that enters is asked for again once it has been delivered or dropped.
template <class T>
class GroupChannel final : public Channel<T> {
 public:
  explicit GroupChannel(std::shared_ptr<GroupFeed> feed) : feed_(std::move(feed)) {
    feed_->users.fetch_add(1);
  }

  void accept(T&& item) {
    held_.fetch_add(1);
    this->push(std::move(item));
    if (this->stopped()) this->signal();
  }

 private:
  void on_stopped() override { feed_->leave(); }

  void on_delivered() override {
    held_.fetch_sub(1);
    feed_->upstream.request(1);
  }

  void on_discarded() override {
    if (const Demand dropped = held_.exchange(0)) feed_->upstream.request(dropped);
  }

  std::shared_ptr<GroupFeed> feed_;
  std::atomic<Demand> held_{0};
};

template <class T, class KeyOf>
class GroupSorter {
 public:
  using Key = ResultOf<KeyOf, const T&>;
  using Group = GroupedFlux<Key, T>;

  GroupSorter(std::shared_ptr<GroupListChannel<Group>> list, KeyOf&& key_of, Demand prefetch,
              Context context)
      : list_(std::move(list)),
        key_of_(std::move(key_of)),
        prefetch_(prefetch),
        context_(std::move(context)) {}

  const Context& context() const { return context_; }

  void on_subscribe(const Subscription& subscription) {
    list_->feed->upstream = subscription;
    list_->leave_feed();
    subscription.request(prefetch_);
  }

  void on_next(T&& item) {
    Key key = key_of_(std::as_const(item));
    const auto known = groups_.find(key);
    if (known != groups_.end() && !cancelled(*known->second)) {
      return known->second->accept(std::move(item));
    }
    if (list_->stopped()) return list_->feed->upstream.request(1);
    forget_cancelled();
    const auto group = std::make_shared<GroupChannel<T>>(list_->feed);
    groups_.insert_or_assign(key, group);
    group->accept(std::move(item));
    list_->push(Group(std::move(key), UnicastSource<T>(group)));
  }

  void on_error(const Error& error) {
    if (error) list_->close(error);
    for (auto& entry : groups_) entry.second->close(error);
    list_->close();
  }

  void on_complete() { on_error(nullptr); }

 private:
  static bool cancelled(const GroupChannel<T>& group) {
    return group.stopped() && !group.abandoned();
  }

  void forget_cancelled() {
    if (groups_.size() < sweep_at_) return;
    std::erase_if(groups_, [](const auto& entry) { return cancelled(*entry.second); });
    sweep_at_ = std::max(sweep_at_, 2 * groups_.size());
  }

  std::shared_ptr<GroupListChannel<Group>> list_;
  KeyOf key_of_;
  Demand prefetch_;
  Context context_;
  KeyedBy<Key, std::shared_ptr<GroupChannel<T>>> groups_;
  std::size_t sweep_at_ = 64;
};

template <class KeyOf>
struct Grouping {
  KeyOf key_of;
  Demand prefetch;
};

template <class S, class How>
using SorterFor = GroupSorter<ItemOf<S>, decltype(How::key_of)>;

template <class S, class How, class R>
class GroupByOperation {
  using Group = typename SorterFor<S, How>::Group;

 public:
  GroupByOperation(S&& source, How&& how, R& out)
      : out_(out), source_(std::move(source)), how_(std::move(how)) {}

  void start() {
    list_->start(out_);
    Error error = attempt([this] {
      launch(std::move(source_),
             SorterFor<S, How>(list_, std::move(how_.key_of), how_.prefetch, context_of(out_)));
    });
    if (error) list_->close(std::move(error));
  }

  void request(Demand n) { list_->request(n); }
  void cancel() { list_->cancel(); }

 private:
  ReceiverFor<Group, R> out_;
  S source_;
  How how_;
  std::shared_ptr<GroupListChannel<Group>> list_ = std::make_shared<GroupListChannel<Group>>();
};

}  // namespace detail

/// A GroupedFlux for each value of `key_of(item)`. The groups share `prefetch` buffered items, so
/// they must be consumed side by side: give `flat_map` a concurrency of at least the number of
/// keys, or pass `unbounded` here. A group that is destroyed unsubscribed drops its key's items;
/// after a group is cancelled, its key starts a new one.
///
///     --1--2--3--4--|   group_by(odd)   --(1--3|)--(2--4|)--|
template <class KeyOf>
auto group_by(KeyOf key_of, Demand prefetch = default_prefetch) {
  detail::require(prefetch > 0, "group_by: the prefetch must be positive");
  return detail::item_operator(std::move(key_of), [prefetch]<class S>(S source, KeyOf key) {
    using How = detail::Grouping<KeyOf>;
    using Group = typename detail::SorterFor<S, How>::Group;
    return detail::Lifted<detail::GroupByOperation, S, How, Group, false>{
        {}, std::move(source), {std::move(key), prefetch}};
  });
}

}  // namespace tandem::flux
