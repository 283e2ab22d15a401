#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tandem/net/transfer.hpp"
#include "tandem/tls/context.hpp"
#include "tandem/tls/error.hpp"

struct ssl_st;

namespace tandem::tls {

/// One connection's TLS, with no socket and no waiting. Any call may add to `output`, which the
/// caller sends. A failure is a final std::system_error, and may leave an alert there. Not
/// thread-safe.
class Engine {
 public:
  /// A server's end.
  explicit Engine(const Context& context);
  /// A client's end, with its hello in `output`. `host`, a name or an address, is what the
  /// certificate must be for; a name also goes out as SNI.
  Engine(const Context& context, const std::string& host);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// Takes all of `received`, moves the handshake on, and appends to `plain` all that can be
  /// decrypted. Only an incomplete record stays inside, so nothing more can come out until more
  /// goes in.
  void decrypt(std::string_view received, std::string& plain);

  /// The transport has ended. That is a failure for a client that has had no closure alert, since
  /// a reply may have been cut off; a request always carries its own length.
  void take_end() const;

  // These two need `is_established`.
  void encrypt(std::string_view plain);
  /// Takes a few records' worth off the front of `plain`, reading its file if need be.
  void encrypt_some(net::Outgoing& plain);

  /// Adds the closure alert, once, unless the connection has failed or was never established.
  void close();
  /// Drops the output, and adds no closure alert later.
  void abandon();

  /// Bytes for the peer. The caller removes what it has taken.
  std::string& output() { return output_; }

  bool is_established() const { return is_established_; }
  /// The peer's closure alert has come.
  bool has_ended() const { return has_ended_; }

  // What the handshake settled.
  std::string_view protocol() const;  ///< Empty without ALPN.
  std::string_view version() const;   ///< `TLSv1.3`
  std::string_view cipher() const;
  /// That of the key exchange, which decides most of what a handshake costs. Empty if it has none.
  std::string_view group() const;

 private:
  struct Wire;
  struct Free {
    void operator()(ssl_st* ssl) const;
  };

  void shake_hands();
  /// Throws unless the call that gave `result` only ran out of input.
  void check(int result);

  std::string_view input_;
  std::string output_;
  std::unique_ptr<ssl_st, Free> ssl_;
  bool is_established_ = false;
  bool has_ended_ = false;
  bool is_closed_ = false;
};

}  // namespace tandem::tls
