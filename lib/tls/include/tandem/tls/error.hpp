#pragma once

#include <system_error>

// TLS fails with std::system_error in one of these categories. Each message is a whole clause.
namespace tandem::tls {

/// The peer's certificate is not trusted, or is not for the host. Trying again cannot help.
const std::error_category& certificate_category();

/// The peer does not speak TLS, refused the handshake, or sent a damaged record.
const std::error_category& protocol_category();

}  // namespace tandem::tls
