#pragma once

#include <concepts>
#include <exception>
#include <span>

#include "tandem/app/application.hpp"
#include "tandem/app/router.hpp"

// What a step does apart from waiting. Both interpreters call these, so they differ only in how
// they wait.
namespace tandem::app {

// Steps are told apart by `std::visit` with no catch-all, so that one which an interpreter lacks
// fails to compile. Otherwise it would cost that model nothing.

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

template <class Kind, class... Kinds>
concept OneOf = (std::same_as<Kind, Kinds> || ...);

/// A step that takes time, and needs a case where each interpreter runs steps.
template <class Kind>
concept WorkStep = OneOf<Kind, spec::step::Cpu, spec::step::Wait, spec::step::Block,
                         spec::step::Use, spec::step::Call, spec::step::Parallel, spec::step::Query,
                         spec::step::Send, spec::step::Repeat>;

/// A step that answers, and needs a case in `Phases` and where each interpreter writes.
template <class Kind>
concept OutputStep =
    OneOf<Kind, spec::step::Reply, spec::step::Stream, spec::step::Write, spec::step::Flush>;

/// Throws spec::UsageError if `service` has a `query` or `send` step with nothing to run it.
void require_runners(const spec::Service& service, bool can_query, bool can_send);

/// Uses this much of the calling thread's CPU time, however often it is preempted. Throws
/// CoarseClock.
void compute(Duration cpu_time);

/// Stands for a library call that holds its thread.
void block_thread(Duration time);

/// With `--trace`, prints the step and the calling thread on standard error.
void trace(const Application& app, const spec::Step& step, const Random& random);

/// Throws HttpError for the step's share of failures. A call fails at the upstream instead.
void fail_by_chance(const spec::Step& step, const Random& random);

/// A route's steps, split at the first that answers.
struct Phases {
  explicit Phases(const spec::Steps& steps);

  std::span<const spec::Step> before;
  /// The rest, if they write or stream. Otherwise the answer is `reply_size` bytes.
  std::span<const spec::Step> in_parts;
  std::uint64_t reply_size = 0;
  /// Of a reply that is sent in parts.
  std::string_view content_type = binary;
  Handling handling = Handling::instant;
};

inline constexpr std::size_t largest_part = std::size_t{64} << 10;

/// The alphabet over and over: from `offset` up to `size`, but at most `largest_part` of it.
Bytes filler(std::uint64_t offset, std::uint64_t size);
Reply filler_reply(std::uint64_t size);

/// A server-sent event with `size` bytes of data is made in parts if it is large, so that a client
/// that stalls never holds the whole of one. Its first part counts it as produced.
std::uint64_t parts_of_event(std::uint64_t size);
Bytes event_part(Application& app, std::uint64_t size, std::uint64_t index);

/// The requests of one run of a `call` step. The caller tells the upstream how long to take and how
/// to answer, so that the draws are the same in every model.
class UpstreamCall {
 public:
  UpstreamCall(const spec::Step& step, const Random& random);

  web::Request next_request();
  /// False where the upstream's job is still running, so that it must be polled again.
  static bool is_done(const web::Response& response) { return response.status != 202; }
  /// 504 for a timeout, and otherwise 502.
  static HttpError failure(const std::exception_ptr& cause);

 private:
  const spec::Step& step_;
  Random random_;
  TimePoint started_ = Clock::now();
  std::uint64_t attempts_ = 0;
};

}  // namespace tandem::app
