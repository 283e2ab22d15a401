#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "connection.hpp"
#include "schedule.hpp"

namespace tandem::load {

/// A thread's connections. They are made as they are needed and never move.
using Connections = std::vector<std::unique_ptr<Connection>>;

/// Decides when one thread's connections send.
class Pacer {
 public:
  virtual ~Pacer() = default;

  /// Sends what is due, or a first batch of it. Returns when to be called again.
  virtual Time dispatch(Time now) = 0;
  /// Some of the connection's requests have had their outcome.
  virtual void on_room(Connection& connection, Time now) = 0;
  /// Whether nothing more will fall due.
  virtual bool finished(Time now) const = 0;
  virtual void add_to(Generator& /*generator*/) const {}
};

/// Which part of a group of clients one thread drives.
struct WorkerShare {
  std::size_t index = 0;
  std::size_t threads = 1;
  std::size_t all_connections = 0;

  std::size_t connections() const { return part_of(all_connections, index, threads); }
};

/// Closed load: a connection sends when it has room.
struct ClosedLoad {
  Duration spread{};  ///< Over which the connections start.
  spec::Pause think;
  bool random_think = false;
  std::uint64_t seed = 0;
  std::atomic<std::int64_t>* budget = nullptr;  ///< Requests left for the window, on all threads.
  /// So many connections have a first request beside the budget. Otherwise the first to be answered
  /// could use it up, and the load would have fewer connections than were asked for.
  std::size_t reserved = 0;
};

std::unique_ptr<Pacer> make_closed_pacer(WorkerContext& context, Connections& connections,
                                         WorkerShare share, const ClosedLoad& load);

/// The same for a context that has users.
std::unique_ptr<Pacer> make_user_pacer(WorkerContext& context, Connections& connections,
                                       WorkerShare share, const ClosedLoad& load);

/// Open load: each thread has a lane of the schedule. While all of a thread's connections are
/// busy the others serve its lane too, so a request takes any free connection.
struct OpenLoad {
  struct alignas(64) Lane {
    Lane(const Schedule& share, Poller& owner) : schedule(share), due(share.due()), poller(owner) {}

    std::mutex mutex;
    Schedule schedule;
    std::atomic<Time> due;  ///< The schedule's, to be read without the mutex.
    std::atomic<bool> wants_help = false;
    Poller& poller;
  };

  bool holds_connections = false;  ///< All are used in turn, rather than as few as will do.
  std::deque<Lane> lanes;
  std::atomic<std::size_t> lanes_wanting_help = 0;
};

std::unique_ptr<Pacer> make_open_pacer(WorkerContext& context, Connections& connections,
                                       WorkerShare share, OpenLoad& load);

}  // namespace tandem::load
