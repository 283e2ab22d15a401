#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "closed_rules.hpp"

namespace tandem::load {
namespace {

class ClosedPacer final : public Pacer {
 public:
  ClosedPacer(WorkerContext& context, Connections& connections, WorkerShare share,
              const ClosedLoad& load)
      : context_(context), rules_(context, share, load) {
    for (std::size_t i = share.index; i < share.all_connections; i += share.threads) {
      Connection& connection = *connections.emplace_back(make_connection(context));
      for (std::size_t client = 0; client < rules_.clients(); ++client)
        rest(connection, rules_.start_of(i, client));
    }
  }

  Time dispatch(Time now) override {
    // In batches, so that replies are not left waiting while thousands of connections open.
    for (int started = 0; started < 16 && next_start() <= now && !finished(now); ++started) {
      Connection& connection = *resting_.top().second;
      resting_.pop();
      --connection.listed;
      if (rules_.take_reserved()) connection.submit(now, 1);
      fill(connection, now);
      now = context_.clock.now();
    }
    return finished(now) ? never : next_start();
  }

  void on_room(Connection& connection, Time now) override {
    if (rules_.mean_think_time() == Duration::zero()) return fill(connection, now);
    while (has_unoccupied_client(connection)) rest(connection, now + rules_.think_time());
  }

  bool finished(Time now) const override { return rules_.finished(now); }

 private:
  using Rest = std::pair<Time, Connection*>;

  Time next_start() const { return resting_.empty() ? never : resting_.top().first; }

  void rest(Connection& connection, Time until) {
    resting_.emplace(until, &connection);
    ++connection.listed;
  }

  /// One that neither waits for a reply nor rests.
  bool has_unoccupied_client(const Connection& connection) const {
    return connection.under_way() + connection.listed < rules_.clients();
  }

  void fill(Connection& connection, Time now) {
    connection.submit(now, rules_.claim(connection.room() - connection.listed, now));
    connection.flush();
    while (has_unoccupied_client(connection))
      rest(connection, now + std::max(rules_.mean_think_time(), ClosedRules::pause_after_refusal));
  }

  WorkerContext& context_;
  ClosedRules rules_;
  std::priority_queue<Rest, std::vector<Rest>, std::greater<>> resting_;
};

}  // namespace

std::unique_ptr<Pacer> make_closed_pacer(WorkerContext& context, Connections& connections,
                                         WorkerShare share, const ClosedLoad& load) {
  return std::make_unique<ClosedPacer>(context, connections, share, load);
}

}  // namespace tandem::load
