#include "worker.hpp"

#include <algorithm>

namespace tandem::load {
namespace {

/// The longest sleep, so that a stall shows even while nothing is due.
constexpr Duration heartbeat = std::chrono::milliseconds(50);
constexpr Duration grant_period = std::chrono::milliseconds(50);

}  // namespace

Worker::Worker(const Crowd& crowd, std::size_t index, OpenLoad& open_load, const Target& target,
               const Clock& clock, Poller& poller)
    : bench_{clock,
             crowd.rules.window,
             crowd.rules.timeout,
             crowd.depth,
             target.http2,
             poller,
             Dialer(target, crowd.throttle, clock, poller, crowd.rules.timeout,
                    crowd.rank * crowd.threads + index),
             RequestMaker(crowd.script, seeded(crowd.seed, Stream::requests, index)),
             Tally(crowd.rules, crowd.script.blank_results(), crowd.timeline, index)},
      throttle_(crowd.throttle) {
  const Share share{index, crowd.threads, crowd.connections};
  pacer_ = crowd.closed ? make_closed_pacer(bench_, connections_, share, *crowd.closed)
                        : make_open_pacer(bench_, connections_, share, open_load);
  // An event may be a handshake, and hundreds of those in one turn would pass for a stall.
  if (target.tls) poller.limit_batches(32);
  if (throttle_.read_rate || throttle_.send_rate) next_grant_ = Time{};
}

void Worker::run() {
  Time now = bench_.clock.now();
  while (!halted_.load(std::memory_order_relaxed)) {
    keep_time(now);
    const Time next_due = pacer_->dispatch(now);
    if (bench_.tally.under_way() == 0 && pacer_->finished(now)) break;
    const Time until =
        std::min({next_due, bench_.next_sweep, next_grant_, next_edge(), now + heartbeat});
    for (const epoll_event& event : bench_.poller.wait(bench_.clock, until)) {
      if (event.data.ptr != nullptr)
        serve(*static_cast<Connection*>(event.data.ptr), event.events, now);
    }
    const Time planned = std::max(now, until);
    now = bench_.clock.now();
    if (phase_ == Phase::window) meter_.note_delay(now - planned);
  }
  if (phase_ == Phase::window) end_window(now);
  for (const auto& connection : connections_) connection->abandon();
  bench_.tally.close();
}

void Worker::halt() {
  halted_ = true;
  bench_.poller.wake();
}

void Worker::keep_time(Time now) {
  if (phase_ == Phase::warmup && now >= bench_.window.start) {
    phase_ = Phase::window;
    bench_.read_bytes = bench_.sent_bytes = 0;
    meter_.start(now, bench_.poller.spun());
  }
  if (phase_ == Phase::window && now >= bench_.window.end) end_window(now);
  if (now >= bench_.next_sweep) expire_overdue(now);
  if (now >= next_grant_) grant_allowances(now);
  bench_.tally.advance_to(now);
  ok_so_far_.store(bench_.tally.ok_so_far(), std::memory_order_relaxed);
  errors_so_far_.store(bench_.tally.errors_so_far(), std::memory_order_relaxed);
}

void Worker::end_window(Time now) {
  phase_ = Phase::aftermath;
  read_in_window_ = bench_.read_bytes;
  sent_in_window_ = bench_.sent_bytes;
  meter_.stop(now, bench_.poller.spun());
}

Time Worker::next_edge() const {
  if (phase_ == Phase::aftermath) return never;
  return phase_ == Phase::warmup ? bench_.window.start : bench_.window.end;
}

void Worker::serve(Connection& connection, std::uint32_t events, Time now) {
  const std::size_t before = connection.under_way();
  const Time then = connection.on_ready(events, now);
  if (connection.under_way() < before) pacer_->on_room(connection, then);
}

/// Deadlines are not kept in order: a sweep now and then costs less than that would per request.
/// A reply that slips in late counts as a timeout all the same.
void Worker::expire_overdue(Time now) {
  const Duration grain = std::min<Duration>(bench_.timeout / 20, std::chrono::milliseconds(20));
  Time earliest = now + std::min(bench_.timeout / 2, heartbeat * 2);
  for (const auto& connection : connections_) {
    if (connection->deadline() <= now) {
      const std::size_t before = connection->under_way();
      connection->expire(now);
      if (connection->under_way() < before) pacer_->on_room(*connection, now);
    }
    earliest = std::min(earliest, connection->deadline());
  }
  bench_.next_sweep = std::max(earliest, now + grain);
}

void Worker::grant_allowances(Time now) {
  const Allowance allowance = throttle_.between(last_grant_, now);
  last_grant_ = now;
  next_grant_ = now + grant_period;
  for (const auto& connection : connections_) {
    connection->allow(allowance);
    if (connection->is_open()) serve(*connection, EPOLLIN | EPOLLRDHUP, now);
  }
}

void Worker::add_to(Result& result, Evidence& evidence) const {
  bench_.tally.add_to(result);
  pacer_->add_to(result.generator);
  result.connections_opened += bench_.opened;
  result.read_bytes += read_in_window_;
  result.sent_bytes += sent_in_window_;
  for (const auto& connection : connections_) {
    if (connection->starved()) ++result.connections_starved;
    if (connection->answered() && connection->is_open()) ++evidence.held;
  }

  evidence.strain.add(meter_.strain());
  evidence.shortages += bench_.dialer.shortages();
  evidence.http2 += bench_.http2_evidence;
  const Security& security = bench_.dialer.security();
  if (security.target.tls) (result.tls ? *result.tls : result.tls.emplace()).merge(security.seen);
  if (result.obstacle.empty()) result.obstacle = security.obstacle;
  evidence.stray_replies += bench_.stray_replies;
  evidence.encoded_bad_bodies += bench_.tally.encoded_bad_bodies();
  evidence.passed_over += bench_.dialer.passed_over();
  evidence.last_outcome = std::max(evidence.last_outcome, bench_.tally.last_outcome());
}

}  // namespace tandem::load
