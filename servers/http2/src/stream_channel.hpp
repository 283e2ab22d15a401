#pragma once

#include <list>
#include <memory>
#include <string>

#include "tandem/app/application.hpp"
#include "tandem/http/multiplexer.hpp"
#include "tandem/loop/loop.hpp"
#include "translation.hpp"

namespace tandem::http2 {

class Connection;

/// To the multiplexer, one stream after another; to its user, a kept HTTP/1.1 connection. Like a
/// socket, it buffers a bounded amount each way, and goes on sending after its user has closed it.
class StreamChannel final : public loop::Stream,
                            public http::Multiplexer::Stream,
                            public std::enable_shared_from_this<StreamChannel> {
 public:
  using List = std::list<std::shared_ptr<StreamChannel>>;

  StreamChannel(Connection& connection, const app::Application& app, loop::Loop& loop)
      : connection_(&connection), spec_(app.spec()), loop_(loop), request_(spec_.max_header) {}

  /// Its last stream is over, and its user is waiting for the next request.
  bool is_free() const;
  void begin_stream();
  /// Tells the user what has happened since the last call. A new channel gets its user here.
  void report();
  /// Resets a stream whose reply has not moved for too long.
  void check_deadline(app::TimePoint now);
  /// Ends a channel that is free.
  void close_if_free();
  /// The connection is gone.
  void orphan();

  List::iterator place;

 private:
  enum class Reply : std::uint8_t { awaited, flowing, whole, sent };

  // The multiplexer's side.
  void on_field(std::string_view name, std::string_view value) override;
  void on_head(bool has_body) override;
  void on_data(std::string_view bytes) override;
  void on_end() override;
  Part next_part(std::size_t most) override;
  void on_sent() override;
  void on_close(http::Cause cause) override;

  // The user's side.
  void read() override;
  bool write(net::Outgoing& outgoing) override;
  void finish_writing() override;
  /// Draining is the connection's job.
  void finish_reading() override {}
  void close() override;

  void give_input();
  void take_reply(std::string_view bytes);
  void begin_reply();
  void reset(http::Cause cause);
  void fail(std::errc error);
  void report_soon();
  void settle();
  std::string_view unsent() const { return std::string_view(body_).substr(body_sent_); }

  Connection* connection_;
  const spec::ServerSpec& spec_;
  loop::Loop& loop_;
  std::shared_ptr<StreamChannel> held_by_user_;
  std::error_code error_;

  RequestWriter request_;
  std::string input_;
  std::string given_;
  std::size_t data_in_input_ = 0;

  http::Parser parser_{http::Parser::Kind::response};
  ReplyFields fields_;
  std::string body_;
  std::size_t body_sent_ = 0;
  app::TimePoint stalled_since_ = app::TimePoint::max();
  Reply reply_ = Reply::sent;

  bool is_new_ = true;
  bool is_kept_ = true;
  bool is_finished_ = false;
  bool request_has_ended_ = true;
  bool owes_read_ = false;
  bool owes_write_ = false;
  bool report_is_coming_ = false;
};

}  // namespace tandem::http2
