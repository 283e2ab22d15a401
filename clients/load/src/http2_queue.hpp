#pragma once

#include <deque>
#include <map>

#include "connection.hpp"

namespace tandem::load {

/// The requests of one HTTP/2 connection that no session has: new ones, and those to be sent again.
class Http2Queue {
 public:
  explicit Http2Queue(WorkerContext& context) : context_(context) {}

  /// Those that may be sent now, oldest first.
  std::deque<Request>& ready() { return ready_; }
  std::size_t size() const { return ready_.size() + paused_.size(); }

  /// Has it sent again at once. False, and it is not taken, if its time is up.
  bool put_back(const Request& request, Time now);
  /// The same, but from its second refusal on it pauses first, twice as long each time.
  bool put_back_refused(Request request, Time now);

  /// When the first pause ends.
  Time deadline() const { return paused_.empty() ? never : paused_.begin()->first; }
  void end_pauses(Time now);
  void abandon();

 private:
  WorkerContext& context_;
  std::deque<Request> ready_;
  std::multimap<Time, Request> paused_;
};

}  // namespace tandem::load
