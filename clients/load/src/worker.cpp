#include "worker.hpp"

#include <algorithm>

#include "tandem/load/merge.hpp"

namespace tandem::load {
namespace {

/// The longest sleep, so that a stall shows even while nothing is due.
constexpr Duration heartbeat = std::chrono::milliseconds(50);
constexpr Duration grant_period = std::chrono::milliseconds(50);

}  // namespace

Worker::Worker(const ClientGroup& group, std::size_t index, OpenLoad& open_load,
               const Target& target, const Clock& clock, Poller& poller)
    : context_{clock,
               group.rules.window,
               group.rules.timeout,
               group.depth,
               target.http2,
               poller,
               Dialer(target, group.throttle, clock, poller, group.rules.timeout,
                      group.rank * group.threads + index),
               RequestBuilder(group.mix, seeded(group.seed, Stream::requests, index)),
               Recorder(group.rules, group.mix.blank_results(), group.timeline, index)},
      throttle_(group.throttle) {
  const WorkerShare share{index, group.threads, group.connections};
  if (group.script) {
    context_.users = std::make_unique<UserContext>(*group.script, group.mix, group.rules.window,
                                                   seeded(group.seed, Stream::users, index));
  }
  const auto make_closed = group.script ? make_user_pacer : make_closed_pacer;
  pacer_ = group.closed ? make_closed(context_, connections_, share, *group.closed)
                        : make_open_pacer(context_, connections_, share, open_load);
  // An event may be a handshake, and hundreds of those in one turn would pass for a stall.
  if (target.tls) poller.limit_batches(32);
  if (throttle_.read_rate || throttle_.send_rate) next_grant_ = Time{};
}

void Worker::run() {
  Time now = context_.clock.now();
  while (!halted_.load(std::memory_order_relaxed)) {
    keep_time(now);
    const Time next_due = pacer_->dispatch(now);
    if (context_.recorder.under_way() == 0 && pacer_->finished(now)) break;
    const Time until =
        std::min({next_due, context_.next_sweep, next_grant_, next_edge(), now + heartbeat});
    for (const epoll_event& event : context_.poller.wait(context_.clock, until)) {
      if (event.data.ptr != nullptr)
        serve(*static_cast<Connection*>(event.data.ptr), event.events, now);
    }
    const Time planned = std::max(now, until);
    now = context_.clock.now();
    if (phase_ == Phase::window) meter_.note_delay(now - planned);
  }
  if (phase_ == Phase::window) end_window(now);
  for (const auto& connection : connections_) connection->abandon();
  context_.recorder.close();
}

void Worker::halt() {
  halted_ = true;
  context_.poller.wake();
}

void Worker::keep_time(Time now) {
  if (phase_ == Phase::warmup && now >= context_.window.start) {
    phase_ = Phase::window;
    context_.read_bytes = context_.sent_bytes = 0;
    meter_.start(now, context_.poller.spun());
  }
  if (phase_ == Phase::window && now >= context_.window.end) end_window(now);
  if (now >= context_.next_sweep) expire_overdue(now);
  if (now >= next_grant_) grant_quotas(now);
  context_.recorder.advance_to(now);
  ok_so_far_.store(context_.recorder.ok_so_far(), std::memory_order_relaxed);
  errors_so_far_.store(context_.recorder.errors_so_far(), std::memory_order_relaxed);
}

void Worker::end_window(Time now) {
  phase_ = Phase::draining;
  read_in_window_ = context_.read_bytes;
  sent_in_window_ = context_.sent_bytes;
  meter_.stop(now, context_.poller.spun());
}

Time Worker::next_edge() const {
  if (phase_ == Phase::draining) return never;
  return phase_ == Phase::warmup ? context_.window.start : context_.window.end;
}

void Worker::serve(Connection& connection, std::uint32_t events, Time now) {
  const std::size_t before = connection.under_way();
  const Time then = connection.on_ready(events, now);
  if (connection.under_way() < before) pacer_->on_room(connection, then);
}

/// Deadlines are not kept in order: a sweep now and then costs less than that would per request.
/// A reply that slips in late counts as a timeout all the same.
void Worker::expire_overdue(Time now) {
  const Duration grain = std::min<Duration>(context_.timeout / 20, std::chrono::milliseconds(20));
  Time earliest = now + std::min(context_.timeout / 2, heartbeat * 2);
  for (const auto& connection : connections_) {
    if (connection->deadline() <= now) {
      const std::size_t before = connection->under_way();
      connection->expire(now);
      if (connection->under_way() < before) pacer_->on_room(*connection, now);
    }
    earliest = std::min(earliest, connection->deadline());
  }
  context_.next_sweep = std::max(earliest, now + grain);
}

void Worker::grant_quotas(Time now) {
  const ByteQuota quota = throttle_.between(last_grant_, now);
  last_grant_ = now;
  next_grant_ = now + grant_period;
  for (const auto& connection : connections_) {
    connection->set_quota(quota);
    if (connection->is_open()) serve(*connection, EPOLLIN | EPOLLRDHUP, now);
  }
}

void Worker::add_to(Result& result, Diagnostics& diagnostics) const {
  context_.recorder.add_to(result);
  pacer_->add_to(result.generator);
  if (context_.users) context_.users->add_to(result);
  result.connections_opened += context_.opened;
  result.read_bytes += read_in_window_;
  result.sent_bytes += sent_in_window_;
  for (const auto& connection : connections_) {
    if (connection->starved()) ++result.connections_starved;
    if (connection->answered() && connection->is_open()) ++diagnostics.held;
  }

  const TlsState& tls = context_.dialer.tls_state();
  if (tls.target.tls) merge(result.tls, std::optional(tls.seen));
  merge(result.obstacle, tls.obstacle);
  merge(diagnostics, Diagnostics{.usage = meter_.usage(),
                                 .shortages = context_.dialer.shortages(),
                                 .http2 = context_.http2_diagnostics,
                                 .stray_replies = context_.stray_replies,
                                 .encoded_bad_bodies = context_.recorder.encoded_bad_bodies(),
                                 .passed_over = context_.dialer.passed_over(),
                                 .last_outcome = context_.recorder.last_outcome()});
}

}  // namespace tandem::load
