#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clock.hpp"
#include "handshake_limiter.hpp"
#include "tandem/load/result.hpp"
#include "tandem/net/address.hpp"
#include "tandem/net/descriptor.hpp"
#include "tandem/tls/engine.hpp"

// The layer that moves bytes. It knows nothing of HTTP, and nothing above it touches a socket.
namespace tandem::load {

struct Target {
  net::Url url;
  std::vector<net::Address> addresses;
  std::optional<tls::Context> tls;  ///< For https.
  bool http2 = false;
};

struct Endpoint {
  std::string host;
  std::uint16_t port = 0;
};

/// Where the connections for `url` go: the first `--connect-to` that matches decides.
Endpoint endpoint_of(const spec::LoadSpec& spec, const net::Url& url);

/// Throws UsageError for a bad URL, an unknown host or a CA file that cannot be read.
Target target_of(const spec::LoadSpec& spec);

/// Bytes that a connection may yet move.
struct ByteQuota {
  std::uint64_t read = UINT64_MAX;
  std::uint64_t send = UINT64_MAX;
};

/// Bytes a second, for each connection. Absent: as fast as it goes.
struct Throttle {
  std::optional<std::uint64_t> read_rate;
  std::optional<std::uint64_t> send_rate;

  ByteQuota between(Time from, Time to) const;
};

/// In place of an `errno` value: TLS failed, and `TlsState::fault` says how.
inline constexpr int tls_error = EPROTO;

struct Transfer {
  std::size_t size = 0;
  int error = 0;  ///< An `errno` value. EAGAIN: wait for the poller, or for a new quota.
};

struct Received {
  std::string_view bytes;  ///< Valid until the thread's next `receive`.
  int error = 0;           ///< As for a transfer. It follows the bytes, as does the end.
  bool has_ended = false;  ///< By a close or an error.
  bool is_all = false;     ///< The read was short, so the socket is empty.
};

/// What the TLS connections of one thread share.
struct TlsState {
  const Target& target;
  const Clock& clock;
  std::string plain;
  std::string fault;     ///< The latest.
  std::string obstacle;  ///< See `Result::obstacle`.
  Tls seen;
  HandshakeLimiter handshakes;
};

/// A byte stream that never blocks. It may be sent to while it is still connecting, and over TLS
/// it is `send` that moves the handshake on.
class Transport {
 public:
  /// `socket` is connecting or connected. `tls_state` must outlive the connection.
  void open(net::Descriptor socket, TlsState& tls_state);
  void close() { release(); }
  /// As `close`, but the socket is the caller's.
  net::Descriptor release();
  int socket() const { return socket_.get(); }

  /// With `discard`, the bytes may be any, and only their number counts.
  Received receive(std::span<char> buffer, bool discard);
  /// What it does not take must be offered again. Without an error, it may take more at once.
  Transfer send(std::string_view first, std::string_view second);
  void set_quota(ByteQuota quota) { quota_ = quota; }

  /// Whether some of what `send` was given is on the wire.
  bool has_sent() const { return has_sent_; }
  /// After the end: TLS lacks the closure alert, so the end may not be the server's own.
  bool was_cut_off() const { return tls_ && !tls_->engine.has_ended(); }

 private:
  struct TlsSession {
    explicit TlsSession(TlsState& shared);
    TlsSession(const TlsSession&) = delete;
    TlsSession& operator=(const TlsSession&) = delete;
    ~TlsSession();

    /// Books the time since `start` as this end's work on the handshake.
    void add_work(Time start);

    TlsState& tls_state;
    Time opened_at;
    tls::Engine engine;
    Duration computed{};
    bool is_concluded = false;
    Time greeted_at = never;
    std::string early;       ///< Decrypted along with the handshake.
    std::size_t sealed = 0;  ///< Bytes that are encrypted, and count as taken once they are out.
  };

  Transfer read_socket(std::span<char> buffer, bool discard, std::uint64_t& quota);
  Transfer write_socket(std::string_view first, std::string_view second, std::uint64_t& quota);

  // In transport_tls.cpp. Those that return an int give 0 or an error.
  int advance_handshake();
  int conclude_handshake();
  int decrypt(std::string_view wire, std::string& plain);
  int push_records(std::uint64_t& quota);
  Received unseal(Received wire);
  Transfer send_sealed(std::string_view first, std::string_view second);
  void send_close_notify();

  net::Descriptor socket_;
  bool has_sent_ = false;
  ByteQuota quota_;
  std::unique_ptr<TlsSession> tls_;
};

}  // namespace tandem::load
