#pragma once

#include <memory>
#include <string>
#include <vector>

struct ssl_ctx_st;

namespace tandem::tls {

/// Names for ALPN.
inline constexpr const char* http1 = "http/1.1";
inline constexpr const char* http2 = "h2";

struct ClientOptions {
  std::string ca_file;    ///< PEM certificates to trust, in place of the system's.
  bool insecure = false;  ///< Checks neither the certificate nor the host name.
  std::vector<std::string> protocols = {http1};
  std::string certificate_file;  ///< The client's own, if any; both as for a server.
  std::string key_file;
};

struct ServerOptions {
  std::string certificate_file;                  ///< PEM: the server's own, then its chain.
  std::string key_file;                          ///< PEM, with no passphrase.
  std::vector<std::string> protocols = {http1};  ///< The preferred one first.
};

/// What the connections of one client or one server share. They speak TLS 1.2 or later. A copy is
/// the same context; it is thread-safe, and must outlive its engines.
class Context {
 public:
  // Each throws std::runtime_error, which names the file and what is wrong with it.
  static Context client(const ClientOptions& options);
  static Context server(const ServerOptions& options);

  ssl_ctx_st* native() const;

 private:
  struct Shared;

  Context(bool is_server, const std::vector<std::string>& protocols);

  std::shared_ptr<Shared> shared_;
};

}  // namespace tandem::tls
