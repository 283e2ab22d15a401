#pragma once

#include <atomic>

#include "tandem/app/session.hpp"
#include "tandem/blocking/exchange.hpp"

namespace tandem::blocking {

using app::Admission;

/// Serves one connection as straight-line code: read a request, call its handler, write the reply.
/// Whatever runs it, a thread or a fiber, is held from a request's first byte to its reply's last.
class Connection final : Exchange {
 public:
  Connection(app::Application& app, const Router& router, wait::Channel& channel,
             wait::Context& context, app::SharedBudget budget = {})
      : app_(app),
        router_(router),
        channel_(channel),
        context_(context),
        session_(app, std::move(budget)) {}

  /// Waits for a request, and serves it and those pipelined behind it. False if the connection
  /// must now close, or pass to HTTP/2.
  bool serve(Admission admission = Admission::by_request) noexcept;

  /// After `serve` has returned false. If the client opened with HTTP/2: what has been read past
  /// `http::http2_request_line`. The channel is then still open, and nothing has been written.
  std::optional<std::string_view> http2_input() const {
    return session_.meets_http2() ? std::optional(input_) : std::nullopt;
  }

  /// Counts the next request in until its reply ends, if `--shed` leaves room for it.
  bool reserve_room() { return session_.reserve_room(); }

  /// TimePoint::max() unless it is between requests. Thread-safe, as are the two below.
  app::TimePoint idle_since() const { return idle_since_.load(std::memory_order_acquire); }
  void mark_busy() { idle_since_.store(app::TimePoint::max(), std::memory_order_relaxed); }
  void mark_idle(app::TimePoint since) { idle_since_.store(since, std::memory_order_release); }

 private:
  bool await_request();
  bool read_head();
  void handle();
  void skip_body();
  /// False once `progress` is ready. Otherwise it waits for more of the body.
  bool needs_body(app::Session::Progress progress);
  void receive(app::Duration timeout);
  void close_gently();
  app::Duration timeout_for(app::Duration timeout) const;

  app::Request& request() override { return session_.request(); }
  wait::Context& context() override { return context_; }
  Bytes read(std::size_t at_least) override;
  void send(app::Reply reply) override;
  void start(const app::ReplyHead& head, std::optional<std::uint64_t> length) override;
  void write(Bytes part) override;
  void flush() override;

  app::Application& app_;
  const Router& router_;
  wait::Channel& channel_;
  wait::Context& context_;
  app::Session session_;
  const Router::Route* route_ = nullptr;
  std::string_view input_;
  Admission admission_ = Admission::by_request;
  bool is_in_parts_ = false;
  bool is_broken_ = false;
  std::atomic<app::TimePoint> idle_since_{app::Clock::now()};
};

}  // namespace tandem::blocking
