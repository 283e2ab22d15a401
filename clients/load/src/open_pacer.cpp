#include <algorithm>
#include <optional>
#include <utility>

#include "pacer.hpp"
#include "pool_growth.hpp"
#include "users/arrivals.hpp"

namespace tandem::load {
namespace {

class OpenPacer final : public Pacer {
 public:
  OpenPacer(WorkerContext& context, Connections& connections, WorkerShare share, OpenLoad& load)
      : context_(context),
        connections_(connections),
        load_(load),
        own_(load.lanes[share.index]),
        most_(share.connections()),
        handshakes_(context.dialer.tls_state().handshakes),
        growth_(handshakes_),
        limits_handshakes_(context.dialer.tls_state().target.tls &&
                           context.builder.mix().keeps_alive() && !load.holds_connections) {
    if (context.users) arrivals_.emplace(*context.users, context.recorder);
  }

  Time dispatch(Time now) override {
    give_up_overdue(now);
    if (arrivals_) arrivals_->review(now - patience(), now);
    if (std::exchange(hold_.is_on, false)) hold_.until = now;
    // In batches: the replies that are read in between free connections, which saves opening more.
    for (int effort = 0; effort < 64 && has_room();) {
      if (limits_handshakes_ && holds_back(now)) break;
      const std::optional<Time> due = take_due(now);
      if (!due) break;
      Connection& connection = free_connection();
      const bool opens = !connection.is_open();
      if (opens) growth_.on_opened();
      effort += opens ? 16 : 1;
      send(connection, *due, now);
      now = context_.clock.now();
    }
    if (arrivals_) arrivals_->review(now - patience(), now);
    ask_for_help(!has_room());
    if (hold_.is_on) return hold_.next_try;
    if (has_room()) return next_due();
    return std::max(std::min(own_.due.load(), users_due()) + patience(),
                    now + std::chrono::milliseconds(1));
  }

  void on_room(Connection& connection, Time now) override {
    if (full_) room_since_ = now;
    full_ = false;
    if (limits_handshakes_ && connection.is_open()) growth_.on_freed();
    offer(connection);
  }

  bool finished(Time now) const override {
    const auto spent = [](const Lane& lane) { return lane.due.load() == never; };
    return spent(own_) && users_due() == never &&
           (now >= context_.window.end || context_.window.end == never) &&
           std::ranges::all_of(load_.lanes, spent);
  }

  void add_to(Generator& generator) const override {
    generator.lateness.merge(lateness_);
    generator.waited_for_connection += waited_;
    generator.waited_for_handshakes += held_;
  }

 private:
  using Lane = OpenLoad::Lane;

  /// A stretch in which requests wait for a connection rather than add a handshake.
  struct Hold {
    bool is_on = false;
    Time since{};
    Time until = Time::min();
    Duration work_before{};
    Time next_try{};
  };

  Duration patience() const { return context_.timeout / 2; }
  bool has_room() const { return context_.recorder.under_way() < most_ * context_.depth; }

  void give_up_overdue(Time now) {
    if (own_.due.load() >= now - patience()) return;
    const std::lock_guard lock(own_.mutex);
    const std::uint64_t skipped = own_.schedule.skip_until(now - patience());
    own_.due = own_.schedule.due();
    if (full_) waited_ += skipped;
    if (hold_.is_on) held_ += skipped;
    Request request{context_.window.start, 0};
    for (const std::uint64_t count : context_.builder.share_out(skipped)) {
      if (count != 0) {
        context_.recorder.open(request, count);
        context_.recorder.settle(request, Outcome::unsent, now, count);
        if (context_.users) context_.users->note_missed(request.route, count);
      }
      ++request.route;
    }
  }

  /// Of the lanes that this thread serves, the one whose request is due first.
  Lane& next_lane() {
    Lane* first = &own_;
    if (load_.lanes_wanting_help.load() == 0) return *first;
    for (Lane& lane : load_.lanes) {
      if (lane.wants_help && lane.due.load() < first->due.load()) first = &lane;
    }
    return *first;
  }

  Time users_due() const { return arrivals_ ? arrivals_->due() : never; }
  Time next_due() { return std::min(next_lane().due.load(), users_due()); }

  /// A user's request is left in `taken_`. Users who are under way go before new ones.
  std::optional<Time> take_due(Time now) {
    if (!arrivals_) return take_scheduled(now);
    for (taken_.reset(); !taken_;) {
      if (arrivals_->due() <= now) {
        taken_ = arrivals_->take(now);
      } else if (const std::optional<Time> due = take_scheduled(now)) {
        arrivals_->add(*due, position_);
      } else {
        return std::nullopt;
      }
    }
    return taken_->due;
  }

  std::optional<Time> take_scheduled(Time now) {
    Lane& lane = next_lane();
    if (lane.due.load() > now) return std::nullopt;
    const std::lock_guard lock(lane.mutex);
    const Time due = lane.schedule.due();
    if (due > now) return std::nullopt;
    position_ = lane.schedule.position();
    lane.schedule.advance();
    lane.due.store(lane.schedule.due(), std::memory_order_release);
    return due;
  }

  void ask_for_help(bool wanted) {
    if (own_.wants_help.load() == wanted) return;
    own_.wants_help = wanted;
    if (!wanted) {
      --load_.lanes_wanting_help;
      return;
    }
    ++load_.lanes_wanting_help;
    for (Lane& lane : load_.lanes) {
      if (!lane.wants_help) lane.poller.wake();
    }
  }

  void offer(Connection& connection) {
    if (connection.is_free() && std::exchange(connection.listed, 1) == 0)
      idle_.push_back(&connection);
  }

  void set_closed_aside() {
    for (; !idle_.empty() && !idle_.back()->is_open(); idle_.pop_back())
      closed_.push_back(idle_.back());
  }

  /// Whether a request is due that would need a handshake, and had better wait.
  bool holds_back(Time now) {
    const Time due = next_due();
    if (due > now) {
      growth_.on_caught_up(now);
      return false;
    }
    set_closed_aside();
    if (!idle_.empty() || (closed_.empty() && connections_.size() == most_)) return false;
    const Time opening = growth_.next_opening(due, now, connections_.size() - closed_.size());
    if (opening <= now) return false;
    if (due > hold_.until) hold_ = {.since = now, .work_before = handshakes_.work()};
    hold_.is_on = true;
    hold_.next_try = opening;
    hold_.until = now;
    return true;
  }

  /// Of a wait for handshakes, the part in which this thread computed them is its own lateness.
  void note_lateness(Time due, Time now) {
    Duration late = now - std::max(due, room_since_);
    if (due < room_since_) {
      ++waited_;
    } else if (due <= hold_.until && hold_.until > hold_.since) {
      ++held_;
      const Duration held = hold_.until - std::max(due, hold_.since);
      const double own =
          in_seconds(handshakes_.work() - hold_.work_before) / in_seconds(now - hold_.since);
      late -= std::chrono::duration_cast<Duration>(held * std::max(1 - own, 0.0));
    }
    lateness_.record(late);
  }

  /// By preference: the one that was free last, a new one, one that has room in its pipeline.
  /// To hold them all: a new one, the one that was free first, one that has room.
  Connection& free_connection() {
    const auto unlist = [](Connection* connection) -> Connection& {
      connection->listed = 0;
      return *connection;
    };
    if (!load_.holds_connections) {
      set_closed_aside();
      if (auto& stack = idle_.empty() ? closed_ : idle_; !stack.empty()) {
        Connection* const last = stack.back();
        stack.pop_back();
        return unlist(last);
      }
    } else if (connections_.size() == most_ && !idle_.empty()) {
      Connection* const first = idle_.front();
      idle_.pop_front();
      return unlist(first);
    }
    if (connections_.size() < most_) return *connections_.emplace_back(make_connection(context_));
    do {
      turn_ = (turn_ + 1) % most_;
    } while (!connections_[turn_]->has_room());
    return *connections_[turn_];
  }

  void send(Connection& connection, Time due, Time now) {
    const bool pipelines = !connection.is_free();
    const auto takes_more = [&] {
      return pipelines ? connection.has_room() : connection.is_free();
    };
    for (std::optional<Time> next = due; next; next = takes_more() ? take_due(now) : std::nullopt) {
      taken_ ? connection.submit(*taken_) : connection.submit(*next, 1);
      if (*next >= context_.window.start) note_lateness(*next, now);
    }
    connection.flush();
    offer(connection);
    full_ = !has_room();
  }

  WorkerContext& context_;
  Connections& connections_;
  OpenLoad& load_;
  Lane& own_;
  std::size_t most_;
  const HandshakeLimiter& handshakes_;
  PoolGrowth growth_;
  bool limits_handshakes_;  ///< Waiting is of use only where connections come free.
  std::deque<Connection*> idle_;
  std::deque<Connection*> closed_;
  std::optional<Arrivals> arrivals_;
  std::optional<Request> taken_;
  double position_ = 0;  ///< In the schedule, of the request that was taken last.
  std::size_t turn_ = 0;

  bool full_ = false;
  Time room_since_{};  ///< A wait before this was for a connection, and so not lateness.
  stats::Histogram lateness_;
  std::uint64_t waited_ = 0;
  Hold hold_;
  std::uint64_t held_ = 0;
};

}  // namespace

std::unique_ptr<Pacer> make_open_pacer(WorkerContext& context, Connections& connections,
                                       WorkerShare share, OpenLoad& load) {
  return std::make_unique<OpenPacer>(context, connections, share, load);
}

}  // namespace tandem::load
