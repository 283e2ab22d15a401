#include "recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "tandem/load/merge.hpp"
#include "tandem/spec/redactor.hpp"
#include "users/user.hpp"

namespace tandem::load {
namespace {

constexpr std::array outcome_counters = {&Requests::ok,       &Requests::bad_status,
                                         &Requests::bad_body, &Requests::io_error,
                                         &Requests::timeout,  &Requests::unsent};

}  // namespace

Recorder::Recorder(const Rules& rules, std::vector<RouteResult> routes, Timeline* timeline,
                   std::size_t thread)
    : rules_(rules), routes_(std::move(routes)), timeline_(timeline), thread_(thread) {
  if (timeline_ != nullptr) slice_end_ = rules_.window.start + timeline_->step();
}

void Recorder::settle(const Request& request, Outcome outcome, Time now, std::uint64_t times) {
  under_way_ -= times;
  if (now - request.due > rules_.timeout && outcome != Outcome::unsent) outcome = Outcome::timeout;
  if (request.user != nullptr) [[unlikely]]
    answered_.push_back({request.user, outcome, now});
  const bool ok = outcome == Outcome::ok;
  const bool has_latency = ok || outcome == Outcome::timeout || outcome == Outcome::unsent;
  const Duration latency = ok ? now - request.due : rules_.timeout;
  RouteResult& route = routes_[request.route];
  if (ok && !route.background) quickest_ = std::min(quickest_, latency);

  if (counts(request, now)) {
    if (request.due < rules_.window.start) route.requests.scheduled += times;
    route.requests.*outcome_counters[static_cast<std::size_t>(outcome)] += times;
    if (has_latency) route.latency.record(latency, times);
    if (rules_.times_sending && ok && !route.background)
      from_send_.record(std::max(now - request.sent, Duration::zero()), times);
    last_outcome_ = now;
  }
  if (!rules_.window.holds(now)) return;
  if (ok) route.ok_in_window += times;
  if (route.background) return;
  advance_to(now);
  (ok ? ok_so_far_ : errors_so_far_) += times;
  (ok ? slice_.ok : slice_.errors) += times;
  if (has_latency) slice_.latency.record(latency, times);
}

void Recorder::fail(const Request& request, std::string_view cause, Time now) {
  const RouteResult& route = routes_[request.route];
  const std::uint64_t before = route.requests.io_error;
  settle(request, Outcome::io_error, now);
  if (route.requests.io_error == before || route.background) return;
  const auto known = causes_.find(cause);
  ++(known != causes_.end() ? known : causes_.emplace(cause, 0).first)->second;
}

void Recorder::abandon(const Request& request) {
  --under_way_;
  ++abandoned_;
  if (request.due >= rules_.window.start) --routes_[request.route].requests.scheduled;
}

void Recorder::note_head(const Request& request, unsigned status, bool expected, Time first_byte,
                         std::uint64_t times) {
  if (!counts(request, first_byte)) return;
  RouteResult& route = routes_[request.route];
  if (!route.background) statuses_.at(status) += times;
  if (expected) route.first_byte.record(first_byte - request.due, times);
}

void Recorder::note_reply(const Request& request, unsigned status, std::string_view type,
                          std::uint64_t size, std::uint64_t times) {
  constexpr std::size_t most_kinds = 64;
  if (request.due < rules_.window.start) return;
  const auto bits = static_cast<unsigned>(std::bit_width(size));
  std::vector<results::ReplyCount>& kinds = routes_[request.route].replies;
  for (results::ReplyCount& kind : kinds) {
    if (kind.size_bits != bits || kind.status != status || kind.type != type) continue;
    kind.count += times;
    kind.bytes += size * times;
    return;
  }
  if (kinds.size() < most_kinds)
    kinds.push_back({status, std::string(type), bits, times, size * times});
}

bool Recorder::lacks_failure(const Request& request, unsigned status) const {
  constexpr std::size_t most_kinds = 20;
  return request.due >= rules_.window.start && failures_.size() < most_kinds &&
         std::ranges::none_of(
             failures_,
             [&](const RawFailure& known) {
               return known.route == request.route && known.failure.status == status;
             });
}

void Recorder::note_failure(const Request& request, Failure failure, bool may_hold_new_secrets) {
  if (!lacks_failure(request, failure.status)) return;
  failure.route = routes_[request.route].name;
  failures_.push_back({request.route, std::move(failure),
                       request.user ? request.user->secrets() : spec::Redactor(),
                       may_hold_new_secrets});
}

void Recorder::note_event(const Request& request, Time previous, Time now) {
  if (now < rules_.window.start) return;
  RouteResult& route = routes_[request.route];
  ++route.events;
  if (previous != never) route.event_gap.record(now - previous);
}

void Recorder::post_slice() {
  timeline_->post(thread_, slice_);
  slice_.ok = slice_.errors = 0;
  slice_.latency.clear();
  slice_end_ = slice_end_ < rules_.window.end ? slice_end_ + timeline_->step() : never;
}

void Recorder::close() {
  if (timeline_ == nullptr) return;
  if (slice_end_ != never) post_slice();
  timeline_->leave(thread_);
}

void Recorder::give_sample(std::size_t route, std::optional<Sample> sample) {
  sampling_[route].is_claimed = false;
  if (!sample) return;
  --sampling_[route].left;
  std::optional<Sample>& first = routes_[route].sample;
  if (!first) {
    first = std::move(sample);
  } else if (sample->status == first->status && sample->body_hash != first->body_hash) {
    first->varies = true;
  }
}

void Recorder::add_to(Result& result) const {
  merge(result.routes, routes_);
  for (const RouteResult& route : routes_) {
    if (!route.background) merge(static_cast<Figures&>(result), static_cast<const Figures&>(route));
  }
  for (unsigned status = 0; status < statuses_.size(); ++status) {
    if (statuses_[status] != 0) result.status[status] += statuses_[status];
  }
  for (const auto& [cause, count] : causes_) result.io_errors[cause] += count;
  if (quickest_ < result.quickest.value_or(never)) result.quickest = quickest_;
  result.unfinished += abandoned_;
  result.from_send.merge(from_send_);
  for (const auto& [route, raw, redactor, may_hold_new_secrets] : failures_) {
    Failure failure = raw;
    failure.body =
        redactor(may_hold_new_secrets ? redactor.shown(spec::Form::body, raw.body) : raw.body);
    result.failures[fmt::format("{:05} {}", route, raw.status)].merge(failure);
  }
}

}  // namespace tandem::load
