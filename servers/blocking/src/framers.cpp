#include "framers.hpp"

#include <thread>

#include "tandem/http2/hub.hpp"
#include "tandem/loop/secure.hpp"
#include "tandem/net/socket.hpp"

namespace tandem::blocking {

struct Framers::Framer {
  explicit Framer(const Crew& crew)
      : hub(crew.app, *loop, [this, &crew](loop::StreamPtr lane, app::Carrier carrier) {
          Relay::open(crew, *loop, std::move(lane), std::move(carrier));
        }) {}
  ~Framer() { loop->stop(); }

  void adopt(Handover& connection) {
    try {
      net::set_blocking(connection.socket.get(), false);
      loop::StreamPtr stream = loop->adopt(std::move(connection.socket));
      if (connection.engine) {
        stream = loop::secure(*loop, std::move(stream), std::move(connection.engine));
      }
      hub.adopt(std::move(stream), connection.input);
    } catch (const std::exception&) {
      connection.socket.reset();
    }
    connection.counted.reset();
  }

  std::unique_ptr<loop::Loop> loop = loop::make_loop();
  http2::Hub hub;
  std::jthread thread{[this] { loop->run(); }};
};

Framers::Framers(const Crew& crew) : crew_(crew) {}

Framers::~Framers() = default;

void Framers::adopt(Handover connection) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    if (next_ == framers_.size()) framers_.push_back(std::make_unique<Framer>(crew_));
    Framer& framer = *framers_[next_];
    next_ = (next_ + 1) % *crew_.app.spec().loops;
    framer.loop->run_soon([&framer, shared = std::make_shared<Handover>(std::move(connection))] {
      framer.adopt(*shared);
    });
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::resource_unavailable_try_again) {
      crew_.app.counters().threads_refused.add();
    }
  } catch (const std::exception&) {
    return;
  }
}

void Framers::drain() {
  const std::lock_guard lock(mutex_);
  for (const auto& framer : framers_) framer->hub.drain();
}

}  // namespace tandem::blocking
