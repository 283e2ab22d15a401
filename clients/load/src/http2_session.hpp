#pragma once

#include <deque>
#include <string>
#include <vector>

#include "client_socket.hpp"
#include "http2_queue.hpp"
#include "tandem/http/multiplexer.hpp"

namespace tandem::load {

/// One socket that speaks HTTP/2. It takes requests from its connection's queue as the server's
/// limit allows, until it retires, and gives each that it took an outcome or puts it back. It is
/// never reopened.
class Http2Session final : public ClientSocket, private http::Multiplexer::Owner {
 public:
  Http2Session(WorkerContext& context, Connection& owner, Http2Queue& queue);

  /// Closes if nothing more can come of it. To be called after sending or exchanging.
  void review();
  /// Of its streams and, unless it has retired, of the first request that waits.
  Time deadline() const;
  void expire(Time now);
  void abandon();

  std::size_t under_way() const { return under_way_; }
  /// It takes no more requests.
  bool has_retired() const { return has_retired_; }
  bool has_closed() const { return has_retired_ && state() == State::closed; }

 private:
  class Exchange final : public http::Multiplexer::Stream {
   public:
    explicit Exchange(Http2Session& session);

    /// False if the connection has no stream left.
    bool begin(Request request);
    void fail(std::string_view cause, Time now);
    /// A reused connection has ended.
    void resend_if_safe(Time now);
    void give_up(Outcome outcome, Time now);
    void abandon();
    /// `never` once it has had its outcome.
    Time deadline() const;
    bool is_pending() const { return is_pending_; }

   private:
    void on_field(std::string_view name, std::string_view value) override;
    void on_head(bool has_body) override;
    void on_data(std::string_view bytes) override;
    void on_end() override;
    Part next_part(std::size_t most) override;
    void on_close(http::Cause cause) override;
    void on_refused(Time now);
    void conclude();

    Http2Session& session_;
    ReplyChecker checker_;
    Request request_;
    bool is_pending_ = false;
    bool has_type_ = false;
    unsigned status_ = 0;
    std::int32_t stream_id_ = 0;  ///< Unlike `id`, it outlasts the stream.
    Time first_byte_ = never;
    std::string_view unsent_body_;
    std::string own_body_;
  };

  bool has_more_to_write() const override { return owes_frames_ || can_begin(); }
  std::string_view write(std::string& out) override;
  void consume(std::string_view bytes, Time now) override;
  void on_closed_by_server(std::string_view error, Time now) override;
  void fail_all(std::string_view cause, Time now) override;
  void give_up_all(Time now) override;
  void on_goaway(http::Cause cause) override;

  bool can_begin() const;
  void begin_next();
  void cancel(Exchange& exchange);
  Time waiting_deadline() const;
  void give_up_first_waiting(Time now);
  void fail_protocol(std::string_view how, Time now);
  void close();

  WorkerContext& context_;
  Connection& owner_;
  Http2Queue& queue_;
  std::deque<Request>& waiting_;  ///< The queue's that are ready.
  std::deque<Exchange> exchanges_;
  std::vector<Exchange*> spare_;
  http::Multiplexer multiplexer_;
  std::size_t under_way_ = 0;
  Time now_{};  ///< When the bytes came that are being read.
  bool owes_frames_ = true;
  bool has_retired_ = false;
  bool is_reused_ = false;  ///< It has carried a whole reply.
  bool is_receiving_ = false;
  std::optional<http::Cause> goaway_;
};

}  // namespace tandem::load
