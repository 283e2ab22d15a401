#include "tandem/tls/context.hpp"

#include <openssl/ssl.h>

#include "openssl.hpp"

namespace tandem::tls {
namespace {

const unsigned char* octets(const std::string& text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

int choose_protocol(SSL*, const unsigned char** chosen, unsigned char* chosen_size,
                    const unsigned char* offered, unsigned offered_size, void* own_list) {
  const auto& own = *static_cast<const std::string*>(own_list);
  const int outcome =
      ::SSL_select_next_proto(const_cast<unsigned char**>(chosen), chosen_size, octets(own),
                              static_cast<unsigned>(own.size()), offered, offered_size);
  // With none in common it goes on without ALPN, for clients that offer only `http/1.0`.
  return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

void use_certificate(SSL_CTX* native, const std::string& certificate_file,
                     const std::string& key_file) {
  // The default would ask on the terminal.
  ::SSL_CTX_set_default_passwd_cb(native, [](char*, int, int, void*) { return -1; });
  require(::SSL_CTX_use_PrivateKey_file(native, key_file.c_str(), SSL_FILETYPE_PEM) == 1,
          "cannot read a PEM key with no passphrase from " + key_file);
  require(::SSL_CTX_use_certificate_chain_file(native, certificate_file.c_str()) == 1,
          "cannot read a PEM certificate from " + certificate_file);
  if (::SSL_CTX_check_private_key(native) != 1) {
    std::ignore = take_error();
    throw std::runtime_error(key_file + " is not the key of " + certificate_file);
  }
}

}  // namespace

struct Context::Shared {
  Owned<SSL_CTX, ::SSL_CTX_free> native;
  std::string protocols;  ///< Each behind its length, as on the wire.
};

Context::Context(bool is_server, const std::vector<std::string>& protocols)
    : shared_(std::make_shared<Shared>()) {
  shared_->native.reset(::SSL_CTX_new(is_server ? ::TLS_server_method() : ::TLS_client_method()));
  require(native() != nullptr, "cannot set up TLS");
  for (const std::string& name : protocols) {
    shared_->protocols.append(1, static_cast<char>(name.size())).append(name);
  }
  SSL_CTX_set_min_proto_version(native(), TLS1_2_VERSION);
  ::SSL_CTX_set_options(native(), SSL_OP_NO_RENEGOTIATION);
  // Otherwise each idle connection would keep 34 KB.
  SSL_CTX_set_mode(native(), SSL_MODE_RELEASE_BUFFERS);
  // Tickets resume sessions with no table that threads would share.
  SSL_CTX_set_session_cache_mode(native(), SSL_SESS_CACHE_OFF);
}

SSL_CTX* Context::native() const { return shared_->native.get(); }

Context Context::client(const ClientOptions& options) {
  Context context(false, options.protocols);
  SSL_CTX* native = context.native();
  const std::string& protocols = context.shared_->protocols;
  require(::SSL_CTX_set_alpn_protos(native, octets(protocols),
                                    static_cast<unsigned>(protocols.size())) == 0,
          "cannot set up ALPN");
  ::SSL_CTX_set_verify(native, options.insecure ? SSL_VERIFY_NONE : SSL_VERIFY_PEER, nullptr);
  // As for curl, a certificate in the CA file is trusted whether or not it is a root.
  ::X509_VERIFY_PARAM_set_flags(::SSL_CTX_get0_param(native), X509_V_FLAG_PARTIAL_CHAIN);
  if (!options.ca_file.empty()) {
    require(::SSL_CTX_load_verify_file(native, options.ca_file.c_str()) == 1,
            "cannot read PEM certificates from " + options.ca_file);
  } else if (!options.insecure) {
    require(::SSL_CTX_set_default_verify_paths(native) == 1,
            "cannot read the system's certificates");
  }
  if (!options.certificate_file.empty())
    use_certificate(native, options.certificate_file, options.key_file);
  return context;
}

Context Context::server(const ServerOptions& options) {
  Context context(true, options.protocols);
  SSL_CTX* native = context.native();
  use_certificate(native, options.certificate_file, options.key_file);
  // For TLS 1.2, only those that HTTP/2 allows.
  require(::SSL_CTX_set_cipher_list(native, "ECDHE+AESGCM:ECDHE+CHACHA20") == 1,
          "cannot choose ciphers");
  ::SSL_CTX_set_num_tickets(native, 1);
  ::SSL_CTX_set_alpn_select_cb(native, choose_protocol, &context.shared_->protocols);
  return context;
}

}  // namespace tandem::tls
