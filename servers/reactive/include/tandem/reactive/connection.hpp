#pragma once

#include <list>
#include <memory>

#include "tandem/app/session.hpp"
#include "tandem/flux/sources/create_mono.hpp"
#include "tandem/flux/subscription.hpp"
#include "tandem/http2/connection_manager.hpp"
#include "tandem/reactive/exchange.hpp"

namespace tandem::reactive {

class Connection;

/// What the connections of one loop share.
struct LoopState {
  app::Application& app;
  const Router& router;
  loop::Loop& loop;
  /// Whether a client that stops sending has left. If not, only a failed write shows it.
  bool cancels_at_end_of_input = true;
  /// Takes the connections that open with HTTP/2. With none, they are refused.
  http2::ConnectionManager* http2 = nullptr;
  std::list<std::shared_ptr<Connection>> connections;
};

/// Serves one connection as a state machine. Each event stores what it brought and calls `pump`,
/// which takes every step that needs no wait. It holds no thread in between.
class Connection final : Exchange, loop::Stream::Listener, flux::Task {
 public:
  /// It stays in `state.connections` until it closes.
  static void open(LoopState& state, loop::StreamPtr stream, app::SharedBudget budget = {});

  Connection(LoopState& state, loop::StreamPtr stream, app::SharedBudget budget)
      : state_(state), session_(state.app, std::move(budget)), stream_(std::move(stream)) {}

  /// Timeouts are stored deadlines that a timer sweeps, so setting one costs only a store. They
  /// fire up to a second late.
  void check_deadline(app::TimePoint now);
  void close_if_idle();

 private:
  enum class Phase : std::uint8_t {
    head,       ///< Reading a request's head.
    unwanted,   ///< Dropping a body that the handler does not read.
    dispatch,   ///< About to call the handler.
    handler,    ///< Waiting for its Response.
    whole,      ///< Sending a whole reply.
    parts,      ///< Sending a Flux.
    leftover,   ///< Dropping what the handler left of the body.
    closing,    ///< Sending the last bytes.
    lingering,  ///< Dropping input until the client closes.
    closed,
  };
  using Progress = app::Session::Progress;
  struct PartSubscriber;

  void pump() noexcept;
  // Each returns whether there may be a further step to take.
  bool step();
  bool read_head();
  bool pass_to_http2();
  bool skip_body(Phase then);
  bool dispatch();
  bool await_response();
  bool begin(Response&& response);
  bool send_whole();
  bool send_parts();
  bool end_reply();
  bool await_pipeline();
  bool await_body(app::Session::Progress progress);
  bool flush();
  bool close_gently();
  bool give_up();

  void read_more();
  void stop_pipeline();
  void end_pipeline(flux::Error error);
  void close();
  void set_deadline(app::Duration from_now) { deadline_ = app::Clock::now() + from_now; }

  app::Request& request() override { return session_.request(); }
  loop::Loop& loop() override { return state_.loop; }
  Mono<Bytes> read(std::size_t at_least) override;
  std::shared_ptr<void> pin() override { return *place_; }

  void on_read(std::string_view bytes, std::error_code error) override;
  void on_writable(std::error_code error) override;
  void run() noexcept override;
  void reject(flux::Error) noexcept override {}

  LoopState& state_;
  std::list<std::shared_ptr<Connection>>::iterator place_;
  app::Session session_;
  const Router::Route* route_ = nullptr;

  std::string_view input_;
  std::string backlog_;  // Holds `input_` while the stream's buffer is being read into.
  net::Outgoing outgoing_;
  app::TimePoint deadline_ = app::TimePoint::max();
  app::TimePoint head_deadline_ = app::TimePoint::max();
  std::uint64_t sent_this_turn_ = 0;

  // What the handler's pipelines have signalled, until `pump` can use it.
  flux::Disposable pipeline_;
  flux::Subscription parts_;
  std::optional<Response> response_;
  std::optional<Bytes> part_;
  flux::Error failure_;
  std::shared_ptr<void> until_sent_;

  // The handler's pending `read`.
  flux::MonoSink<Bytes> reader_;
  std::string gathered_;
  std::size_t wanted_ = 0;

  loop::StreamPtr stream_;  // Last, since a pending write points into the members above.
  Phase phase_ = Phase::head;
  bool is_pumping_ = false;
  bool has_news_ = false;
  bool is_reading_ = false;
  bool is_writing_ = false;
  bool is_yielding_ = false;
  bool input_has_ended_ = false;
  bool pipeline_has_ended_ = true;
  bool part_is_requested_ = false;
  bool gathers_parts_ = false;
};

}  // namespace tandem::reactive
