#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "tandem/http/head.hpp"

struct nghttp2_session;

namespace tandem::http {

/// What an HTTP/2 client sends first.
inline constexpr std::string_view http2_preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

/// Why a stream or a connection ended (RFC 9113, section 7). A peer may send other values.
enum class Cause : std::uint32_t { none = 0, protocol = 1, internal = 2, refused = 7, cancel = 8 };

/// The RFC's name for it: `REFUSED_STREAM`.
std::string_view describe(Cause cause);

/// Whether HTTP/2 forbids this field, as one that is about an HTTP/1 connection.
bool is_connection_specific(std::string_view name);

/// The peer's bytes are not HTTP/2, or it floods the connection.
class MultiplexError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One end of an HTTP/2 connection, on nghttp2, with no socket and no waiting. Callbacks come only
/// from inside `receive` and `send`, and may call anything but those two. Destroying it calls
/// nothing. Not thread-safe.
class Multiplexer {
 public:
  /// One request and its reply. It must stay in place until `on_close`, and may then be used again.
  class Stream {
   public:
    struct Part {
      std::string_view bytes;  ///< Copied before the next callback.
      bool is_last = false;
    };

    /// A checked field of a head, pseudo-fields first. Trailers are dropped.
    virtual void on_field(std::string_view name, std::string_view value) = 0;
    /// A head is whole. A 1xx head is followed by another.
    virtual void on_head(bool has_body) = 0;
    virtual void on_data(std::string_view bytes) = 0;
    /// The peer's message is whole, and as long as it declared.
    virtual void on_end() = 0;
    /// Up to `most` bytes of the body to send, as the peer's window allows. After an empty part
    /// that is not the last, it is asked again only after `resume`.
    virtual Part next_part(std::size_t most) = 0;
    /// This end's message has gone to the output, whole.
    virtual void on_sent() {}
    /// The last call. `Cause::refused` means that the server has not processed the request, whether
    /// it said so by a reset or by GOAWAY. Only `on_end` shows that a message was whole.
    virtual void on_close(Cause cause) = 0;

    /// Zero while it is not open.
    std::int32_t id() const { return id_; }

   protected:
    ~Stream() = default;

   private:
    friend class Multiplexer;
    std::int32_t id_ = 0;
    bool is_informed_ = false;
    bool has_final_head_ = false;
  };

  class Owner {
   public:
    /// Servers only: a request's head begins. Null refuses it.
    virtual Stream* on_request() { return nullptr; }
    /// The peer takes no new stream. Those that it will not serve are closed next, as refused.
    virtual void on_goaway(Cause) {}

   protected:
    ~Owner() = default;
  };

  enum class Role : bool { client, server };

  struct Settings {
    std::uint32_t max_streams = 100;  ///< That the peer may have open.
    std::uint32_t stream_window = std::uint32_t{1} << 30;
    /// A stream's window reopens only through `consume`. The connection's always reopens at once,
    /// so that a stalled stream holds up no other.
    bool waits_for_demand = false;
  };

  /// Its preface is the first thing that `send` gives.
  Multiplexer(Role role, Owner& owner, Settings settings);
  Multiplexer(const Multiplexer&) = delete;
  Multiplexer& operator=(const Multiplexer&) = delete;

  /// Takes all of `bytes`; call `send` afterwards. Throws MultiplexError, or what a callback threw;
  /// the connection must then close. Lesser faults of the peer lead to a reset, or to GOAWAY and
  /// `is_over`.
  void receive(std::string_view bytes);
  /// Appends frames until there are none, or `out` has `enough` bytes. Throws as `receive` does.
  void send(std::string& out, std::size_t enough);

  // Fields are copied, with their names in lower case. Pseudo-fields come first.

  /// False if no new stream can be opened here. Past `peer_max_streams`, it waits for its turn.
  bool request(Stream& stream, std::span<const Field> fields, bool has_body);
  void respond(Stream& stream, std::span<const Field> fields, bool has_body);
  /// Sends a 1xx head.
  void inform(Stream& stream, std::span<const Field> fields);
  void resume(Stream& stream);
  /// Lets the peer send `bytes` more on this stream.
  void consume(Stream& stream, std::size_t bytes);
  /// `on_close` follows from `send`.
  void reset(Stream& stream, Cause cause);
  /// Sends GOAWAY. The streams that are open go on.
  void go_away();

  /// Nothing is left to send or to wait for, so the connection can close.
  bool is_over() const;
  /// Until the peer's settings have come, this is 100.
  std::uint32_t peer_max_streams() const;
  /// The last stream that the peer will serve, by its GOAWAY.
  std::int32_t peer_last_stream() const { return peer_last_stream_; }
  bool has_peer_settings() const { return has_peer_settings_; }
  /// Why this end gave up on the connection, if it did.
  Cause failure() const { return failure_; }

 private:
  struct Callbacks;
  struct Free {
    void operator()(nghttp2_session* session) const;
  };

  void check(std::int64_t result);

  Owner& owner_;
  std::unique_ptr<nghttp2_session, Free> session_;
  std::exception_ptr thrown_;
  std::string* out_ = nullptr;
  std::size_t enough_ = 0;
  std::string_view part_;
  std::int32_t peer_last_stream_ = INT32_MAX;
  Cause failure_ = Cause::none;
  bool waits_for_demand_;
  bool has_peer_settings_ = false;
};

}  // namespace tandem::http
