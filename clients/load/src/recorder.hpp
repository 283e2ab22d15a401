#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clock.hpp"
#include "request.hpp"
#include "tandem/load/result.hpp"
#include "tandem/spec/redactor.hpp"
#include "timeline.hpp"

namespace tandem::load {

/// One thread's record of outcomes. Every request is opened once and then settled or abandoned
/// once; which of them count, and where, is decided here alone.
class Recorder {
 public:
  struct Rules {
    Window window;
    Duration timeout{};
    /// Closed load sends nothing more on a connection that hangs. So a request of the warm-up
    /// that outlasts the whole window counts, or such a connection would leave no trace.
    bool adopts_stragglers = false;
    bool times_sending = false;  ///< Requests may go out well after they fell due.
  };
  /// The outcome of a user's request.
  struct Answer {
    User* user;
    Outcome outcome;
    Time at;
  };

  /// `routes` gives the names. Without a `timeline` it keeps no series.
  Recorder(const Rules& rules, std::vector<RouteResult> routes, Timeline* timeline,
           std::size_t thread);

  void open(const Request& request, std::uint64_t times = 1) {
    under_way_ += times;
    if (request.due >= rules_.window.start) routes_[request.route].requests.scheduled += times;
  }
  /// A reply that comes after the timeout is a timeout.
  void settle(const Request& request, Outcome outcome, Time now, std::uint64_t times = 1);
  void fail(const Request& request, std::string_view cause, Time now);
  /// The run was cut short before this request had an outcome.
  void abandon(const Request& request);

  /// The request has been turned into bytes, perhaps not for the first time.
  /// `now` is `never` unless it `times_sending`.
  void note_sent(Request& request, Time now) {
    request.sent = now;
    if (std::exchange(request.was_sent, true) && request.due >= rules_.window.start)
      ++routes_[request.route].resent;
  }
  bool times_sending() const { return rules_.times_sending; }
  /// Whether such a reply, should it fail, would be the first of its kind that counts.
  bool lacks_failure(const Request& request, unsigned status) const;
  /// With `may_hold_new_secrets`, only the harmless values of its body are kept.
  void note_failure(const Request& request, Failure failure, bool may_hold_new_secrets);
  /// A body whose text is needed could not be decoded.
  void note_encoded_bad_body() { ++encoded_bad_bodies_; }
  void note_head(const Request& request, unsigned status, bool expected, Time first_byte,
                 std::uint64_t times);
  void note_body(const Request& request, std::size_t bytes) {
    if (request.due >= rules_.window.start) routes_[request.route].body_bytes += bytes;
  }
  /// Of good replies, whole.
  void note_reply(const Request& request, unsigned status, std::string_view type,
                  std::uint64_t size, std::uint64_t times);
  /// `previous` is `never` for a reply's first event.
  void note_event(const Request& request, Time previous, Time now);
  /// Whether the caller is to sample this reply. If so, it ends with `give_sample`, even of
  /// nothing.
  bool claim_sample(std::size_t route) {
    Sampling& sampling = sampling_[route];
    return sampling.left != 0 && !std::exchange(sampling.is_claimed, true);
  }
  void give_sample(std::size_t route, std::optional<Sample> sample);

  /// Hands the intervals that have ended to the timeline.
  void advance_to(Time now) {
    while (now >= slice_end_) post_slice();
  }
  void close();

  /// The pacer empties it.
  std::vector<Answer>& answered() { return answered_; }
  std::uint64_t under_way() const { return under_way_; }
  std::uint64_t ok_so_far() const { return ok_so_far_; }
  std::uint64_t errors_so_far() const { return errors_so_far_; }
  std::uint64_t encoded_bad_bodies() const { return encoded_bad_bodies_; }
  Time last_outcome() const { return last_outcome_; }
  /// Adds the routes, statuses, causes and unfinished requests.
  void add_to(Result& result) const;

 private:
  /// The first reply is kept, and the others show whether a route's body changes.
  struct Sampling {
    std::uint8_t left = 4;
    bool is_claimed = false;
  };

  /// It is masked after the run, since that takes time.
  struct RawFailure {
    std::uint32_t route;
    Failure failure;
    spec::Redactor secrets;
    bool may_hold_new_secrets;
  };

  bool counts(const Request& request, Time now) const {
    return request.due >= rules_.window.start ||
           (rules_.adopts_stragglers && now >= rules_.window.end);
  }
  void post_slice();

  Rules rules_;
  std::vector<RouteResult> routes_;
  std::vector<Sampling> sampling_ = std::vector<Sampling>(routes_.size());
  std::array<std::uint64_t, 1000> statuses_{};
  std::map<std::string, std::uint64_t, std::less<>> causes_;
  std::vector<RawFailure> failures_;
  std::vector<Answer> answered_;
  stats::Histogram from_send_;
  std::uint64_t under_way_ = 0;
  std::uint64_t abandoned_ = 0;
  std::uint64_t encoded_bad_bodies_ = 0;
  std::uint64_t ok_so_far_ = 0;
  std::uint64_t errors_so_far_ = 0;
  Time last_outcome_{};
  Duration quickest_ = never;

  Timeline* timeline_;
  std::size_t thread_;
  Timeline::Slice slice_;
  Time slice_end_ = never;
};

}  // namespace tandem::load
