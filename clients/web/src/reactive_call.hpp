#pragma once

#include "origin.hpp"
#include "tandem/flux/mono.hpp"
#include "tandem/flux/sources/create_mono.hpp"
#include "tandem/http/bytes.hpp"
#include "tandem/loop/loop.hpp"

namespace tandem::web {

using StreamOrigin = Origin<loop::StreamPtr>;

/// One request on one connection, as stages that the client chains. Each stage starts when it is
/// called, and is ready if it did not have to wait. The pipeline keeps this object alive.
class ReactiveCall final : loop::Stream::Listener, flux::Task {
 public:
  ReactiveCall(StreamOrigin& origin, loop::Loop& loop, Request request)
      : origin_(origin), loop_(loop), request_(std::move(request)) {}
  ~ReactiveCall() { loop_.cancel(*this); }

  flux::Mono<> take_permit();
  /// Takes a kept connection, or makes one; a second call always makes one.
  flux::Mono<> connect();
  flux::Mono<> send_request(bool chunked);
  flux::Mono<> send(std::string bytes);
  flux::Mono<> read_head();
  /// Adds to `response().body`, and frees the connection at the body's end.
  flux::Mono<> read_body(std::size_t at_least);

  /// Whether the last failure was that of a kept connection which the server had closed.
  bool was_stale() const { return link_ && !has_timed_out_ && link_->reader.may_be_stale(); }
  Response& response() { return response_; }

 private:
  enum class Goal : std::uint8_t { sent, head, body };

  flux::Mono<> pursue(Goal goal);
  /// Starts the next wait and returns false, unless the goal is reached.
  bool advance();
  void resume(std::error_code error);
  void hang_up();

  void on_read(std::string_view bytes, std::error_code error) override;
  void on_writable(std::error_code error) override { resume(error); }
  void run() noexcept override;
  void reject(flux::Error) noexcept override { run(); }

  StreamOrigin& origin_;
  loop::Loop& loop_;
  Request request_;
  Response response_;
  std::string output_;
  net::Outgoing outgoing_;
  wait::Lease permit_;
  std::unique_ptr<StreamOrigin::Link> link_;
  flux::MonoSink<flux::Unit> sink_;
  std::size_t at_least_ = 0;
  Goal goal_ = Goal::sent;
  bool has_timed_out_ = false;
};

}  // namespace tandem::web
