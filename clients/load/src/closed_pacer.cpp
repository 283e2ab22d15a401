#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "pacer.hpp"

namespace tandem::load {
namespace {

class ClosedPacer final : public Pacer {
 public:
  ClosedPacer(WorkerContext& context, Connections& connections, WorkerShare share,
              const ClosedLoad& load)
      : context_(context),
        load_(load),
        random_(seeded(load.seed, Stream::think, share.index)),
        reserved_(part_of(load.reserved, share.index, share.threads)) {
    // Each stream is a client of its own, which starts and thinks apart from the others.
    const std::size_t clients = context.http2 ? context.depth : 1;
    const double step = static_cast<double>(load.spread.count()) /
                        static_cast<double>(share.all_connections * clients);
    for (std::size_t i = share.index; i < share.all_connections; i += share.threads) {
      Connection& connection = *connections.emplace_back(make_connection(context));
      for (std::size_t client = 0; client < clients; ++client) {
        // Without a spread too, every connection has its first client before any has a second.
        const auto turn = static_cast<double>(client * share.all_connections + i);
        rest(connection, Time(static_cast<Time::rep>(step * turn + static_cast<double>(client))));
      }
    }
  }

  Time dispatch(Time now) override {
    // In batches, so that replies are not left waiting while thousands of connections open.
    for (int started = 0; started < 16 && next_start() <= now && !finished(now); ++started) {
      Connection& connection = *resting_.top().second;
      resting_.pop();
      --connection.listed;
      if (reserved_ > 0) {
        --reserved_;
        connection.submit(now, 1);
      }
      fill(connection, now);
      now = context_.clock.now();
    }
    return finished(now) ? never : next_start();
  }

  void on_room(Connection& connection, Time now) override {
    if (load_.think == Duration::zero()) return fill(connection, now);
    while (has_unoccupied_client(connection)) rest(connection, now + think_time());
  }

  bool finished(Time now) const override {
    if (load_.budget == nullptr) return now >= context_.window.end;
    return reserved_ == 0 && load_.budget->load() <= 0;
  }

 private:
  using Rest = std::pair<Time, Connection*>;

  Time next_start() const { return resting_.empty() ? never : resting_.top().first; }

  void rest(Connection& connection, Time until) {
    resting_.emplace(until, &connection);
    ++connection.listed;
  }

  /// One that neither waits for a reply nor rests.
  bool has_unoccupied_client(const Connection& connection) const {
    return connection.under_way() + connection.listed < (context_.http2 ? context_.depth : 1);
  }

  Duration think_time() {
    if (!load_.random_think) return load_.think;
    return std::chrono::duration_cast<Duration>(load_.think *
                                                std::exponential_distribution<double>()(random_));
  }

  /// How many of `wanted` requests may fall due now.
  std::size_t claim(std::size_t wanted, Time now) const {
    if (load_.budget == nullptr || now < context_.window.start)
      return now < context_.window.end ? wanted : 0;
    const auto asked = static_cast<std::int64_t>(wanted);
    return std::clamp<std::int64_t>(load_.budget->fetch_sub(asked, std::memory_order_relaxed), 0,
                                    asked);
  }

  void fill(Connection& connection, Time now) {
    connection.submit(now, claim(connection.room() - connection.listed, now));
    connection.flush();
    // A port that refuses at once would otherwise be asked as fast as the CPU allows.
    constexpr Duration pause = std::chrono::milliseconds(1);
    while (has_unoccupied_client(connection)) rest(connection, now + std::max(load_.think, pause));
  }

  WorkerContext& context_;
  ClosedLoad load_;
  std::mt19937_64 random_;
  std::size_t reserved_;
  std::priority_queue<Rest, std::vector<Rest>, std::greater<>> resting_;
};

}  // namespace

std::unique_ptr<Pacer> make_closed_pacer(WorkerContext& context, Connections& connections,
                                         WorkerShare share, const ClosedLoad& load) {
  return std::make_unique<ClosedPacer>(context, connections, share, load);
}

}  // namespace tandem::load
