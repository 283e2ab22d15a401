#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "connection.hpp"

namespace tandem::load {

/// One read or send may follow another so often, and then the other connections have a turn.
inline constexpr int calls_per_turn = 8;
inline constexpr std::size_t bytes_per_send = std::size_t{64} << 10;

/// The life of a socket, which both protocols share: it dials when there is something to send, and
/// moves bytes between the transport and the class that derives from it.
class ClientSocket {
 public:
  enum class State : std::uint8_t { closed, connecting, open };

  /// The poller's events go to `owner`.
  ClientSocket(WorkerContext& context, Connection& owner) : context_(context), owner_(owner) {}
  ClientSocket(const ClientSocket&) = delete;
  ClientSocket& operator=(const ClientSocket&) = delete;

  /// Sends what there is, as far as the transport takes it.
  void send();
  /// Reads and sends. Returns the time of the last thing that happened.
  Time exchange(std::uint32_t events, Time now);

  /// `open` from the first byte of HTTP on the wire.
  State state() const { return state_; }
  Transport& transport() { return transport_; }
  /// When it last became `open`.
  Time opened_at() const { return opened_at_; }

 protected:
  ~ClientSocket() = default;

  virtual bool has_more_to_write() const = 0;
  /// Appends about `bytes_per_send` at most. What it returns follows, and is not copied.
  virtual std::string_view write(std::string& out) = 0;
  /// How many of the next bytes `consume` will only count.
  virtual std::uint64_t unwanted_bytes() const { return 0; }
  virtual void consume(std::string_view bytes, Time now) = 0;

  // Each of these three calls `disconnect`. The last two give the requests their outcome.
  /// `error` is empty after an orderly close.
  virtual void on_closed_by_server(std::string_view error, Time now) = 0;
  virtual void fail_all(std::string_view cause, Time now) = 0;
  virtual void give_up_all(Time now) = 0;

  void disconnect();
  /// When the next address is to be dialled as well, by `pass_over_address`.
  Time address_deadline() const { return attempt_.overdue_at; }
  void pass_over_address();
  /// Connecting has its own half of the timeout. Under overload each request has nearly used up the
  /// first half in the backlog, and no distant connection would ever be made.
  Time connect_deadline() const { return attempt_.began_at + context_.timeout / 2; }
  bool has_unsent() const { return !unsent_text_.empty() || !unsent_body_.empty(); }

 private:
  bool has_output() const { return has_unsent() || has_more_to_write(); }
  bool connect();
  bool send_some();
  void on_connect_error(int error);
  Time receive(bool until_end, Time now);

  WorkerContext& context_;
  Connection& owner_;
  Transport transport_;
  State state_ = State::closed;
  int send_error_ = 0;
  Time opened_at_{};
  Dialer::Attempt attempt_;
  std::string unsent_text_;
  std::string_view unsent_body_;  ///< Follows the text. The request mix owns it.
};

}  // namespace tandem::load
