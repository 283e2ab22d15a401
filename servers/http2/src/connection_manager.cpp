#include "tandem/http2/connection_manager.hpp"

#include "connection.hpp"

namespace tandem::http2 {

ConnectionManager::ConnectionManager(app::Application& app, loop::Loop& loop, Serve serve)
    : app_(app), loop_(loop), serve_(std::move(serve)) {}

ConnectionManager::~ConnectionManager() { loop_.cancel(*this); }

void ConnectionManager::adopt(loop::StreamPtr stream, std::string_view input) {
  connections_.push_front(std::make_unique<Connection>(*this, std::move(stream)));
  sweep_later();
  connections_.front()->start(connections_.begin(), input);
}

void ConnectionManager::drain() {
  loop_.run_soon([this] {
    for (const auto& connection : connections_) connection->go_away();
    sweep();
  });
}

void ConnectionManager::sweep() {
  const app::TimePoint now = app::Clock::now();
  for (const auto& connection : connections_) connection->check_deadlines(now);
}

void ConnectionManager::sweep_later() {
  if (!std::exchange(sweep_is_coming_, true)) {
    loop_.post_at(*this, loop_.now() + app_.sweep_period());
  }
}

void ConnectionManager::run() noexcept {
  sweep_is_coming_ = false;
  sweep();
  if (!connections_.empty()) sweep_later();
}

}  // namespace tandem::http2
