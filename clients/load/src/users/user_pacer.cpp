#include <algorithm>
#include <deque>
#include <queue>

#include "../closed_rules.hpp"

namespace tandem::load {
namespace {

/// The first moment from `time` on at which the stages have more users than `number`.
Time next_presence(const spec::LoadSpec& spec, std::size_t number, Time time) {
  if (spec.user_stages.empty()) return time;
  const auto below = static_cast<double>(number);
  if (time < spec.warmup && spec.user_stages[0].from > below) return time;
  Time start = spec.warmup;
  for (const auto& [duration, from, to] : spec.user_stages) {
    Time first = start;
    Time last = start += duration;
    if (std::max(from, to) <= below) continue;
    if (std::min(from, to) <= below) {
      (from < to ? first : last) =
          first + std::chrono::duration_cast<Duration>(duration * ((below - from) / (to - from)));
    }
    if (time < last) return std::max(time, first);
  }
  return never;
}

/// Closed load in which each client is a user.
class UserPacer final : public Pacer {
 public:
  UserPacer(WorkerContext& context, Connections& connections, WorkerShare share,
            const ClosedLoad& load)
      : context_(context), script_(context.users->script), rules_(context, share, load) {
    const spec::LoadSpec& spec = script_.spec();
    for (std::size_t i = share.index; i < share.all_connections; i += share.threads) {
      Connection& connection = *connections.emplace_back(make_connection(context));
      for (std::size_t client = 0; client < rules_.clients(); ++client) {
        const std::size_t number = (i * spec.ranks + spec.rank) * rules_.clients() + client;
        resting_.emplace(next_presence(spec, number, rules_.start_of(i, client)),
                         &clients_.emplace_back(*context.users, number, connection));
      }
    }
  }

  Time dispatch(Time now) override {
    // In batches, so that replies are not left waiting while thousands of connections open.
    for (int started = 0; started < 16 && next_start() <= now && !finished(now); ++started) {
      Client& client = *resting_.top().second;
      resting_.pop();
      if (submit(client, now)) client.connection.flush();
      now = context_.clock.now();
    }
    move_on(now);
    return finished(now) ? never : next_start();
  }

  void on_room(Connection& /*connection*/, Time now) override { move_on(now); }

  bool finished(Time now) const override {
    return rules_.finished(now) || (script_.has_played_all() && now >= context_.window.start);
  }

 private:
  struct Client : User {
    Client(UserContext& users, std::size_t place, Connection& own)
        : User(users, place), number(place), connection(own) {}

    std::size_t number;
    Connection& connection;
    bool is_present = false;
    bool has_sent = false;
  };
  using Rest = std::pair<Time, Client*>;

  Time next_start() const { return resting_.empty() ? never : resting_.top().first; }

  /// Sending may bring further outcomes about, but only failures, after which a user rests.
  void move_on(Time now) {
    while (!context_.recorder.answered().empty()) {
      answered_.swap(context_.recorder.answered());
      for (const auto& [user, outcome, at] : answered_) {
        auto& client = static_cast<Client&>(*user);
        Duration pause = client.go_on(outcome, at);
        if (!client.is_redirected()) pause += rules_.think_time();
        if (outcome == Outcome::io_error || outcome == Outcome::unsent)
          pause = std::max(pause, ClosedRules::pause_after_refusal);
        if (pause > Duration::zero()) {
          resting_.emplace(now + pause, &client);
        } else if (submit(client, now) &&
                   (filled_.empty() || filled_.back() != &client.connection)) {
          filled_.push_back(&client.connection);
        }
      }
      answered_.clear();
      for (Connection* connection : filled_) connection->flush();
      filled_.clear();
    }
  }

  /// Returns whether it has queued a request. Otherwise the client rests, or is done.
  bool submit(Client& client, Time now) {
    if (const Time back = next_presence(script_.spec(), client.number, now); back > now) {
      leave(client, now);
      return rest(client, back);
    }
    if (!std::exchange(client.is_present, true)) ++client.connection.listed;
    if (!client.is_in_pass()) {
      const replay::Request* recorded = nullptr;
      if (script_.spec().recording) {
        const bool warms_up = now < context_.window.start;
        recorded = warms_up ? script_.take_harmless() : script_.take_recorded();
        if (recorded == nullptr) return rest(client, warms_up ? context_.window.start : never);
      }
      const Duration pause = client.begin_pass(recorded);
      if (!client.has_rows()) return false;
      if (pause > Duration::zero()) return rest(client, now + pause);
    }
    const bool is_reserved = !std::exchange(client.has_sent, true) && rules_.take_reserved();
    if (!is_reserved && rules_.claim(1, now) == 0) return false;
    client.connection.submit(client.next_request(now));
    return true;
  }

  bool rest(Client& client, Time until) {
    resting_.emplace(until, &client);
    return false;
  }

  /// It comes back as a new user. A connection's `listed` counts its users who are present.
  void leave(Client& client, Time now) const {
    client.leave_pass();
    client.forget();
    if (std::exchange(client.is_present, false) && --client.connection.listed == 0 &&
        now < context_.window.end)
      client.connection.hang_up();
  }

  WorkerContext& context_;
  const Script& script_;
  ClosedRules rules_;
  std::deque<Client> clients_;
  std::priority_queue<Rest, std::vector<Rest>, std::greater<>> resting_;
  std::vector<Recorder::Answer> answered_;
  std::vector<Connection*> filled_;
};

}  // namespace

std::unique_ptr<Pacer> make_user_pacer(WorkerContext& context, Connections& connections,
                                       WorkerShare share, const ClosedLoad& load) {
  return std::make_unique<UserPacer>(context, connections, share, load);
}

}  // namespace tandem::load
