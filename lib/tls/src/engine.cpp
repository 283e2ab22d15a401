#include "tandem/tls/engine.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <utility>

#include "openssl.hpp"

namespace tandem::tls {
namespace {

using Record = std::array<char, SSL3_RT_MAX_PLAIN_LENGTH>;

/// A client that sent plain HTTP could make nothing of an alert.
constexpr std::string_view wrong_scheme_reply =
    "HTTP/1.1 400 Bad Request\r\nContent-Length: 28\r\nConnection: close\r\n\r\n"
    "this port needs https://...\n";

}  // namespace

/// The BIO through which OpenSSL reads `input_` and writes `output_`, with no buffer between.
struct Engine::Wire {
  static Engine& engine_of(BIO* bio) { return *static_cast<Engine*>(::BIO_get_data(bio)); }

  static int read(BIO* bio, char* room, std::size_t size, std::size_t* taken) {
    std::string_view& input = engine_of(bio).input_;
    BIO_clear_retry_flags(bio);
    *taken = input.copy(room, size);
    input.remove_prefix(*taken);
    if (*taken == 0) BIO_set_retry_read(bio);
    return *taken > 0 ? 1 : 0;
  }

  static int write(BIO* bio, const char* bytes, std::size_t size, std::size_t* taken) {
    try {
      engine_of(bio).output_.append(bytes, size);
    } catch (const std::bad_alloc&) {
      return 0;
    }
    *taken = size;
    return 1;
  }

  static const BIO_METHOD* method() {
    static const BIO_METHOD* const shared = [] {
      BIO_METHOD* made = ::BIO_meth_new(BIO_TYPE_SOURCE_SINK, "tandem");
      if (made == nullptr) throw std::bad_alloc();
      ::BIO_meth_set_read_ex(made, read);
      ::BIO_meth_set_write_ex(made, write);
      ::BIO_meth_set_ctrl(
          made, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
      return made;
    }();
    return shared;
  }
};

void Engine::Free::operator()(SSL* ssl) const { ::SSL_free(ssl); }

Engine::Engine(const Context& context) : ssl_(::SSL_new(context.native())) {
  BIO* wire = ssl_ ? ::BIO_new(Wire::method()) : nullptr;
  if (wire == nullptr) throw std::system_error(take_error());
  ::BIO_set_data(wire, this);
  ::BIO_set_init(wire, 1);
  ::SSL_set_bio(ssl_.get(), wire, wire);
  ::SSL_set_accept_state(ssl_.get());
}

Engine::Engine(const Context& context, const std::string& host) : Engine(context) {
  SSL* ssl = ssl_.get();
  ::SSL_set_connect_state(ssl);
  if (::X509_VERIFY_PARAM_set1_ip_asc(::SSL_get0_param(ssl), host.c_str()) != 1) {
    // Neither SNI nor a certificate spells a name with its final dot.
    const std::string name = host.substr(0, host.find_last_not_of('.') + 1);
    ::SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    if (name.empty() || SSL_set_tlsext_host_name(ssl, name.c_str()) != 1 ||
        ::SSL_set1_host(ssl, name.c_str()) != 1) {
      throw std::system_error(take_error());
    }
  }
  shake_hands();
}

void Engine::shake_hands() {
  ::ERR_clear_error();
  const int result = ::SSL_do_handshake(ssl_.get());
  is_established_ = result == 1;
  if (!is_established_) check(result);
}

void Engine::decrypt(std::string_view received, std::string& plain) {
  input_ = received;
  if (!is_established_) shake_hands();
  Record record;
  // A read takes one whole record from the input, and no more.
  while (is_established_ && !has_ended_ && !input_.empty()) {
    // SSL_get_error would take an error that other code left on this thread for this one's.
    if (::ERR_peek_error() != 0) ::ERR_clear_error();
    const int size = ::SSL_read(ssl_.get(), record.data(), static_cast<int>(record.size()));
    if (size > 0) {
      plain.append(record.data(), static_cast<std::size_t>(size));
    } else {
      check(size);
    }
  }
  input_ = {};
}

void Engine::encrypt(std::string_view plain) {
  std::size_t taken = 0;
  if (plain.empty() || ::SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &taken) == 1) return;
  is_closed_ = true;
  throw std::system_error(take_error());
}

void Engine::encrypt_some(net::Outgoing& plain) {
  constexpr int records = 4;
  constexpr std::size_t most_overhead = 32;
  Record record;
  output_.reserve(output_.size() + std::min<std::uint64_t>(plain.size(), records * record.size()) +
                  records * most_overhead);
  for (int made = 0; made < records && !plain.empty(); ++made) encrypt(net::take(plain, record));
}

void Engine::close() {
  if (!is_established_ || std::exchange(is_closed_, true)) return;
  if (::SSL_shutdown(ssl_.get()) < 0) ::ERR_clear_error();
}

void Engine::abandon() {
  is_closed_ = true;
  output_.clear();
}

void Engine::check(int result) {
  const int kind = ::SSL_get_error(ssl_.get(), result);
  if (kind == SSL_ERROR_WANT_READ) return;
  if (kind == SSL_ERROR_ZERO_RETURN && is_established_) {
    has_ended_ = true;
    return;
  }
  is_closed_ = true;
  input_ = {};
  const std::error_code error = take_error();
  if (error == std::error_code(ERR_PACK(ERR_LIB_SSL, 0, SSL_R_HTTP_REQUEST), protocol_category())) {
    output_ = wrong_scheme_reply;
  }
  const long verdict = ::SSL_get_verify_result(ssl_.get());
  if (verdict != X509_V_OK && ::SSL_get_verify_mode(ssl_.get()) != SSL_VERIFY_NONE) {
    throw std::system_error(static_cast<int>(verdict), certificate_category());
  }
  throw std::system_error(error);
}

void Engine::take_end() const {
  if (has_ended_ || ::SSL_is_server(ssl_.get()) == 1) return;
  throw std::system_error(std::make_error_code(std::errc::connection_reset));
}

std::string_view Engine::protocol() const {
  const unsigned char* name = nullptr;
  unsigned size = 0;
  ::SSL_get0_alpn_selected(ssl_.get(), &name, &size);
  return {reinterpret_cast<const char*>(name), size};
}

std::string_view Engine::version() const { return ::SSL_get_version(ssl_.get()); }

std::string_view Engine::cipher() const { return SSL_get_cipher_name(ssl_.get()); }

std::string_view Engine::group() const {
  const auto id = static_cast<int>(SSL_get_negotiated_group(ssl_.get()));
  const char* name = ::SSL_group_to_name(ssl_.get(), id);
  return name != nullptr ? name : "";
}

}  // namespace tandem::tls
