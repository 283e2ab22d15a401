#include "tandem/loop/waits.hpp"

#include "tandem/flux/operators/on_error.hpp"
#include "tandem/flux/sources/create_mono.hpp"
#include "tandem/net/socket.hpp"

namespace tandem::loop {
namespace {

/// Owns itself. It keeps its place in the queue after a cancel, and then passes the unit on.
class LeaseWaiter final : public wait::Semaphore::Waiter {
 public:
  LeaseWaiter(Loop& loop, wait::Semaphore& semaphore, flux::MonoSink<wait::Lease> sink)
      : loop_(loop), semaphore_(semaphore), sink_(std::move(sink)), asked_at_(loop.now()) {}

  void start() {
    if (semaphore_.acquire(*this)) deliver();
  }

 private:
  void run() noexcept override {
    loop_.run_soon([this] { deliver(); });
  }

  void deliver() {
    const std::unique_ptr<LeaseWaiter> self(this);
    sink_.cancelled() ? semaphore_.release({}) : sink_.success({semaphore_, asked_at_});
  }

  Loop& loop_;
  wait::Semaphore& semaphore_;
  flux::MonoSink<wait::Lease> sink_;
  flux::TimePoint asked_at_;
};

/// Owns itself until the outcome, the timeout or a cancel.
class Connector final : Stream::Listener, flux::Task {
 public:
  Connector(Loop& loop, StreamPtr stream, flux::MonoSink<StreamPtr> sink)
      : loop_(loop), stream_(std::move(stream)), sink_(std::move(sink)) {}
  ~Connector() { loop_.cancel(*this); }

  void start(flux::Duration timeout) {
    stream_->listen(*this);
    loop_.post_at(*this, loop_.now() + timeout);
    sink_.on_cancel([this] { delete this; });
  }

 private:
  void on_read(std::string_view, std::error_code) override {}
  void on_writable(std::error_code error) override {
    const std::unique_ptr<Connector> self(this);
    error ? sink_.error(std::system_error(error, "cannot connect"))
          : sink_.success(std::move(stream_));
  }
  void run() noexcept override { on_writable(std::make_error_code(std::errc::timed_out)); }
  void reject(flux::Error) noexcept override { run(); }

  Loop& loop_;
  StreamPtr stream_;
  flux::MonoSink<StreamPtr> sink_;
};

}  // namespace

flux::Mono<wait::Lease> lease(Loop& loop, wait::Semaphore& semaphore) {
  return flux::create_mono<wait::Lease>([&loop, &semaphore](flux::MonoSink<wait::Lease> sink) {
    (new LeaseWaiter(loop, semaphore, std::move(sink)))->start();
  });
}

flux::Mono<StreamPtr> connect(Loop& loop, std::span<const net::Address> addresses,
                              flux::Duration timeout) {
  const auto attempt = [=, &loop](flux::MonoSink<StreamPtr> sink) {
    net::Descriptor socket = net::open_socket(addresses.front().family());
    const int error = socket ? net::start_connect(socket.get(), addresses.front()) : errno;
    if (error != 0 && error != EINPROGRESS) {
      throw std::system_error(error, std::generic_category(), "cannot connect");
    }
    StreamPtr stream = loop.adopt_connecting(std::move(socket));
    (new Connector(loop, std::move(stream), std::move(sink)))->start(timeout);
  };
  return flux::create_mono<StreamPtr>(attempt) |
         flux::on_error_resume([=, &loop](const flux::Error& error) {
           return addresses.size() > 1 ? connect(loop, addresses.subspan(1), timeout)
                                       : flux::Mono<StreamPtr>::error(error);
         });
}

}  // namespace tandem::loop
