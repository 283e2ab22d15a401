#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "tandem/flux/errors.hpp"

namespace tandem::flux::detail {

/// The subscribers of a multicast. Thread-safe. Sending works on a snapshot, outside the lock.
template <class Member>
class SubscriberList {
 public:
  using List = std::vector<std::shared_ptr<Member>>;

  std::shared_ptr<const List> snapshot() const {
    const std::lock_guard lock(mutex_);
    return members_;
  }

  /// False once closed, and for a second member unless `beside_others`.
  bool join(std::shared_ptr<Member> member, bool beside_others = true) {
    const std::lock_guard lock(mutex_);
    if (closed_ || !(beside_others || members_->empty())) return false;
    auto members = std::make_shared<List>(*members_);
    members->push_back(std::move(member));
    members_ = std::move(members);
    return true;
  }

  /// Returns whether this closed the list, which with `close_if_last` the last to leave does.
  bool leave(const Member& member, bool close_if_last) {
    const std::lock_guard lock(mutex_);
    if (closed_) return false;
    auto members = std::make_shared<List>(*members_);
    std::erase_if(*members, [&](const auto& other) { return other.get() == &member; });
    closed_ = close_if_last && members->empty();
    members_ = std::move(members);
    return closed_;
  }

  /// Closes each member too, with the error if there is one. Only the first call counts.
  void close(const Error& error) {
    std::unique_lock lock(mutex_);
    if (std::exchange(closed_, true)) return;
    error_ = error;
    const auto members = std::exchange(members_, std::make_shared<List>());
    lock.unlock();
    for (const auto& member : *members) member->close(error);
  }

  bool closed() const {
    const std::lock_guard lock(mutex_);
    return closed_;
  }

  /// Only once closed.
  const Error& error() const { return error_; }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const List> members_ = std::make_shared<List>();
  bool closed_ = false;
  Error error_;
};

}  // namespace tandem::flux::detail
