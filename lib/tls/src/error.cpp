#include "tandem/tls/error.hpp"

#include <openssl/err.h>
#include <openssl/sslerr.h>
#include <openssl/x509.h>

#include "openssl.hpp"

namespace tandem::tls {
namespace {

std::string reason_of(int code) {
  const char* reason = ::ERR_reason_error_string(static_cast<unsigned long>(code));
  return reason != nullptr ? reason : "no reason given";
}

struct CertificateCategory final : std::error_category {
  const char* name() const noexcept override { return "certificate"; }
  std::string message(int code) const override {
    return std::string("the server's certificate is not accepted: ") +
           ::X509_verify_cert_error_string(code);
  }
};

struct ProtocolCategory final : std::error_category {
  const char* name() const noexcept override { return "tls"; }
  std::string message(int code) const override {
    if (ERR_GET_REASON(static_cast<unsigned long>(code)) == SSL_R_WRONG_VERSION_NUMBER) {
      return "the other side does not speak TLS";
    }
    return "TLS failed: " + reason_of(code);
  }
};

}  // namespace

const std::error_category& certificate_category() {
  static const CertificateCategory category;
  return category;
}

const std::error_category& protocol_category() {
  static const ProtocolCategory category;
  return category;
}

std::error_code take_error() {
  const unsigned long code = ::ERR_get_error();
  ::ERR_clear_error();
  if (code == 0) return std::make_error_code(std::errc::protocol_error);
  if (ERR_SYSTEM_ERROR(code)) return {ERR_GET_REASON(code), std::generic_category()};
  return {static_cast<int>(code), protocol_category()};
}

void require(bool ok, const std::string& what) {
  if (ok) return;
  const std::error_code error = take_error();
  const bool is_openssl = error.category() == protocol_category();
  throw std::runtime_error(what + ": " + (is_openssl ? reason_of(error.value()) : error.message()));
}

}  // namespace tandem::tls
