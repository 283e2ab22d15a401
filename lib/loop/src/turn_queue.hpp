#pragma once

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <deque>
#include <utility>

namespace tandem::loop {

/// Calls `take_turn` on each member in order, later and a slice at a time. Asio asks epoll for only
/// 128 events in each pass over its own queue. With thousands of turns in that queue, a connection
/// that waits in epoll would wait for seconds while the others went round.
template <class Member>
class TurnQueue {
 public:
  explicit TurnQueue(boost::asio::io_context& io) : io_(io) {}

  void push(boost::intrusive_ptr<Member> member) {
    waiting_.push_back(std::move(member));
    if (waiting_.size() == 1) post_slice();
  }

 private:
  void post_slice() {
    boost::asio::post(io_, [this] {
      constexpr std::size_t slice = 256;
      for (std::size_t left = std::min(slice, waiting_.size()); left > 0; --left) {
        waiting_.front()->take_turn();
        waiting_.pop_front();
      }
      if (!waiting_.empty()) post_slice();
    });
  }

  boost::asio::io_context& io_;
  std::deque<boost::intrusive_ptr<Member>> waiting_;
};

}  // namespace tandem::loop
