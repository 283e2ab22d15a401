#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "tandem/flux/detail/channel.hpp"
#include "tandem/flux/subscription.hpp"

// What group_by and window have in common: their items are publishers, which may outlive the
// subscription that they came through, so the source gets one of its own.

namespace tandem::flux::detail {

/// The source's subscription, which is cancelled once no channel is left that wants its items.
struct GroupFeed {
  Subscription upstream;
  std::atomic<std::size_t> users{1};

  void leave() {
    if (users.fetch_sub(1) == 1) upstream.cancel();
  }
};

/// The channel of the groups themselves, and the feed's first user.
template <class Group>
class GroupListChannel : public Channel<Group> {
 public:
  /// The first of the two calls does nothing, so that the feed has its subscription by the second.
  void leave_feed() {
    if (leaving_.exchange(true)) feed->leave();
  }

  const std::shared_ptr<GroupFeed> feed = std::make_shared<GroupFeed>();

 private:
  void on_stopped() override { leave_feed(); }

  std::atomic<bool> leaving_{false};
};

}  // namespace tandem::flux::detail
