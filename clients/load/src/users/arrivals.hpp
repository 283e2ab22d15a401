#pragma once

#include <deque>
#include <optional>
#include <queue>
#include <vector>

#include "../recorder.hpp"
#include "user.hpp"

namespace tandem::load {

/// The users of one thread under open load. Each makes one pass, and holds no connection between
/// its requests.
class Arrivals {
 public:
  Arrivals(UserContext& context, Recorder& recorder) : context_(context), recorder_(recorder) {}

  /// A new user arrives. `position` is that of the schedule.
  void add(Time due, double position);
  /// Moves on those who have had an outcome, and gives up the requests that fell due before
  /// `limit`.
  void review(Time limit, Time now);
  /// When the next request falls due.
  Time due() const { return waiting_.empty() ? never : waiting_.top().first; }
  /// That request; nothing if it had to be given up.
  std::optional<Request> take(Time now);

 private:
  using Wait = std::pair<Time, User*>;

  void queue(User& user, Time due);
  Request pop();
  void give_up(const Request& request, Time now);

  UserContext& context_;
  Recorder& recorder_;
  std::deque<User> users_;
  std::vector<User*> spare_;
  std::priority_queue<Wait, std::vector<Wait>, std::greater<>> waiting_;
};

}  // namespace tandem::load
