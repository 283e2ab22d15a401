#pragma once

#include <random>
#include <string>
#include <vector>

#include "../request_mix.hpp"
#include "outgoing.hpp"
#include "script.hpp"
#include "tandem/spec/redactor.hpp"

namespace tandem::load {

/// What the users of one thread share.
struct UserContext {
  const Script& script;
  const RequestMix& mix;
  Window window;
  std::mt19937_64 random;
  /// Not from the seed: a server may remember the ids of an earlier run.
  std::mt19937_64 unseeded;
  std::discrete_distribution<std::size_t> journeys;
  Extractor extractor;
  std::vector<JourneyResult> results;  ///< For each of the script's journeys.
  std::uint64_t without_row = 0;       ///< Passes for which no unique row was left.

  UserContext(const Script& shared, const RequestMix& routes, Window measured,
              const std::mt19937_64& seeded);
  void add_to(Result& result) const;
  /// So many passes fell due in the window and never began.
  void note_missed(std::uint32_t first_route, std::uint64_t passes);
};

/// One visitor, who makes one request at a time and keeps cookies and captured values.
class User {
 public:
  /// Closed load numbers its users across threads and ranks, which gives each its unique rows.
  explicit User(UserContext& context, std::optional<std::size_t> number = std::nullopt);

  /// Becomes a new user.
  void forget();
  bool is_in_pass() const { return journey_ != nullptr; }
  /// Draws a journey, or with `recorded` has that one request to make. Returns the pause before the
  /// first request.
  Duration begin_pass(const replay::Request* recorded = nullptr);
  /// False where the unique rows have run out, and the request must not be sent.
  bool has_rows() const { return has_rows_; }
  Request next_request(Time due);
  /// Takes the request's outcome. Returns the pause before the next one, or before the next pass.
  Duration go_on(Outcome outcome, Time now);
  bool is_redirected() const { return hops_ != 0; }
  void leave_pass() { journey_ = nullptr; }

  const Outgoing& outgoing() const { return outgoing_; }

  // A final reply, in this order.
  void on_field(std::string_view name, std::string_view value);
  struct Wish {
    bool is_logged = false;    ///< The status is the recording's.
    bool is_followed = false;  ///< So nothing more is asked of the reply.
    bool reads_body = false;
    std::string_view refusal;  ///< Why a redirect is not followed.
  };
  Wish on_head(unsigned status);
  /// Returns what is wrong, if anything.
  std::string capture(std::string& body);

  /// Its captured values, cookies and rows, and those of a recorded request.
  spec::Redactor secrets() const;

 private:
  struct Value : Captured {
    bool is_fresh = false;  ///< A header of this step's replies has set it.
  };

  const Script::Step& step() const { return journey_->steps[step_]; }
  JourneyResult& result() const;
  bool take_row(std::size_t index);
  Duration pass_to_request();
  void compose();
  void use_recorded();
  void follow_redirect();
  void fill_in(const Script::Text& text, std::uint64_t sequence, std::string& out);

  UserContext& context_;
  std::optional<std::size_t> number_;
  CookieJar jar_;
  std::vector<Value> values_;
  std::vector<std::size_t> rows_;
  std::vector<bool> done_once_;

  const Script::Journey* journey_ = nullptr;
  const replay::Request* recorded_ = nullptr;
  std::size_t step_ = 0;
  Time started_ = never;
  Time due_{};
  Duration waited_{};
  Outgoing outgoing_;
  std::size_t own_cookie_size_ = 0;  ///< The part of the Cookie header that is not from the jar.
  std::optional<std::string> location_;
  unsigned redirect_ = 0;  ///< The status, if the reply is to be followed.
  std::uint8_t hops_ = 0;
  bool has_rows_ = true;
};

inline bool is_head(const RequestMix& mix, const Request& request) {
  return request.user ? request.user->outgoing().method == "HEAD"
                      : mix.route(request.route).is_head;
}

inline bool is_idempotent(const RequestMix& mix, const Request& request) {
  return request.user ? http::is_idempotent(request.user->outgoing().method)
                      : mix.route(request.route).is_idempotent;
}

}  // namespace tandem::load
