#include <sys/epoll.h>

#include <array>
#include <thread>

#include "server_state.hpp"
#include "tandem/blocking/servers.hpp"
#include "tandem/net/socket.hpp"

namespace tandem::blocking {
namespace {

class PoolServer final : public app::Server {
 public:
  PoolServer(app::Application& app, app::Listener& listener, Router router)
      : app_(app),

        epoll_(net::checked(::epoll_create1(EPOLL_CLOEXEC), "epoll_create")),
        state_(app, std::move(router), app::WorkerPool::Size::bounded) {
    control(EPOLL_CTL_ADD, listener.descriptor(), EPOLLIN, nullptr);
    poller_ =
        std::jthread([this, &listener](const std::stop_token& stop) { poll(listener, stop); });
  }

  void close_idle() override { state_.close_idle(); }

 private:
  /// Owns itself. While idle it is the poller's; once readable, it is one worker's.
  struct Client final : AcceptedConnection {
    Client(PoolServer& owner, net::Descriptor accepted)
        : AcceptedConnection(owner.state_, std::move(accepted)), server(owner) {}

    void run() noexcept override {
      const app::WorkerTurn turn(server.app_.counters(), queued_at);
      end_turn(!was_reset_in_queue() && serve(Admission::granted));
    }
    void reject(flux::Error) noexcept override { end_turn(serve(Admission::refused)); }

    /// For the whole turn, which may be part of a handshake or several pipelined requests.
    bool reserve_room() { return (slot = app::try_reserve(server.app_)) != nullptr; }

    /// The poller itself waits, so that requests stay in the kernel meanwhile.
    void await_place() {
      place = state.workers.context.lease(state.workers.places);
      state.workers.threads->post(*this);
    }

    /// A read would still give the request. Asking is a system call, so a short wait goes without.
    bool was_reset_in_queue() const {
      constexpr std::chrono::milliseconds long_wait{10};
      return app::Clock::now() - queued_at >= long_wait &&
             net::pending_error(socket.descriptor()) != 0;
    }

    bool serve(Admission admission) {
      if (secure == nullptr) return connection.serve(admission);
      // A step of the handshake, or part of a record, is no request: no worker waits for more.
      try {
        if (!secure->poll()) {
          connection.mark_idle(idle_since);
          return true;
        }
      } catch (const std::exception&) {
        return false;
      }
      // A closure alert that came with the request will not make the socket readable again.
      return connection.serve(admission) && !secure->has_ended();
    }

    void end_turn(bool stays_open) {
      slot.reset();
      place.release();
      if (stays_open && watch(EPOLL_CTL_MOD)) return;
      state.retire(std::unique_ptr<Client>(this));
    }

    bool watch(int operation) {
      // The poller may take it before the call returns, and the kernel's part in that hand-over
      // is unknown to the language, so `turns` carries the order.
      PoolServer& owner = server;
      const int descriptor = socket.descriptor();
      turns.fetch_add(1, std::memory_order_release);
      return owner.control(operation, descriptor, EPOLLIN | EPOLLONESHOT, this);
    }

    PoolServer& server;
    app::RequestSlot slot;
    wait::Lease place;
    app::TimePoint queued_at;
    app::TimePoint idle_since;
    std::atomic<unsigned> turns{0};
  };

  bool control(int operation, int socket, std::uint32_t events, Client* client) {
    epoll_event event{.events = events, .data = {.ptr = client}};
    return ::epoll_ctl(epoll_.get(), operation, socket, &event) == 0;
  }

  void poll(app::Listener& listener, const std::stop_token& stop) {
    constexpr int tick_ms = 50;
    std::array<epoll_event, 256> events{};
    app::TimePoint next_sweep = app::Clock::now();
    while (!stop.stop_requested()) {
      const int count = ::epoll_wait(epoll_.get(), events.data(), events.size(), tick_ms);
      const app::TimePoint now = app::Clock::now();
      for (int index = 0; index < count; ++index) {
        auto* client = static_cast<Client*>(events[static_cast<std::size_t>(index)].data.ptr);
        client != nullptr ? dispatch(*client, now) : accept(listener);
      }
      // Only once the ready ones have all been taken, or a request could be mistaken for idleness.
      if (now >= next_sweep && count < std::ssize(events)) {
        state_.registry.close_idle(now - app_.spec().idle_timeout);
        next_sweep = now + app_.sweep_period();
      }
    }
  }

  void accept(app::Listener& listener) {
    const auto adopt = [this](net::Descriptor socket) {
      auto* client = new Client(*this, std::move(socket));
      if (!client->watch(EPOLL_CTL_ADD)) delete client;
    };
    if (!listener.accept_ready(app::Listener::Sockets::blocking, adopt)) {
      control(EPOLL_CTL_DEL, listener.descriptor(), 0, nullptr);
    }
  }

  void dispatch(Client& client, app::TimePoint now) {
    std::ignore = client.turns.load(std::memory_order_acquire);
    client.idle_since = client.connection.idle_since();
    client.connection.mark_busy();
    client.queued_at = now;
    state_.workers.submit(client);
  }

  app::Application& app_;

  net::Descriptor epoll_;
  ServerState state_;
  std::jthread poller_;
};

}  // namespace

std::unique_ptr<app::Server> serve_on_pool(app::Application& app, app::Listener& listener,
                                           Router router) {
  return std::make_unique<PoolServer>(app, listener, std::move(router));
}

}  // namespace tandem::blocking
