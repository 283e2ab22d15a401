#pragma once

#include <memory>

#include "origin.hpp"
#include "tandem/flux/sources/create_mono.hpp"
#include "tandem/flux/subscription.hpp"
#include "tandem/web/reactive_client.hpp"

namespace tandem::web {

using StreamOrigin = Origin<loop::StreamPtr>;

/// One request on one connection, as a state machine behind a single MonoSink. A pipeline of one
/// Mono per stage would cost a call about as much CPU time as the rest of its work outside the
/// kernel, so only the rare waits (a permit, a new connection, a full socket) are Monos.
class ReactiveCall final : public std::enable_shared_from_this<ReactiveCall>,
                           loop::Stream::Listener,
                           flux::Task {
 public:
  /// Is given this call, which the sink's pipeline must keep alive. A cancel closes the connection.
  using Sink = flux::MonoSink<ReactiveCall*>;

  ReactiveCall(StreamOrigin& origin, loop::Loop& loop, Request request, ReactiveClient::Body body)
      : origin_(origin), loop_(loop), request_(std::move(request)), body_(std::move(body)) {}

  /// Sends the request, and succeeds once the head and `at_least` bytes of the body have come.
  void start(std::size_t at_least, Sink sink);
  /// Adds to `response().body`. The connection is freed at the body's end.
  void read_body(std::size_t at_least, Sink sink);

  Response& response() { return response_; }

 private:
  void promise(std::size_t at_least, Sink sink);
  void find_connection();
  void connect();
  void send_request();
  flux::Mono<> send_chunks();
  flux::Mono<> send(std::string bytes);
  void receive();

  template <class T, class Next>
  void await(flux::Disposable& wait, flux::Mono<T> outcome, Next next);
  template <class Step>
  void attempt(Step step);
  void set_timeout() { loop_.post_at(*this, loop_.now() + origin_.timeout_of(request_)); }
  /// For a failure of the connection, after which the request may go out again.
  void fail(flux::Error error);
  void give_up(flux::Error error);
  void hang_up();

  void on_read(std::string_view bytes, std::error_code error) override;
  void on_writable(std::error_code error) override;
  void run() noexcept override;
  void reject(flux::Error) noexcept override { run(); }

  StreamOrigin& origin_;
  loop::Loop& loop_;
  Request request_;
  ReactiveClient::Body body_;
  Response response_;
  std::string output_;
  net::Outgoing outgoing_;
  wait::Lease permit_;
  std::unique_ptr<StreamOrigin::Connection> connection_;
  Sink sink_;
  flux::MonoSink<flux::Unit> written_;
  flux::Disposable leasing_;
  flux::Disposable connecting_;
  flux::Disposable sending_;
  std::size_t at_least_ = 0;
  bool has_head_ = false;
};

}  // namespace tandem::web
