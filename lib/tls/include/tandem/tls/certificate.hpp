#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tandem::tls {

struct CertificateFiles {
  std::string certificate;  ///< Also what a client needs as its CA file.
  std::string key;
};

/// Writes `cert.pem` and `key.pem` into `folder`, which must exist and hold neither. The
/// certificate is self-signed with ECDSA P-256, lasts 30 days, and is for localhost, 127.0.0.1, ::1
/// and `other_hosts` (names or addresses). Only its owner can read the key. Throws
/// std::runtime_error.
CertificateFiles make_throwaway_certificate(const std::filesystem::path& folder,
                                            const std::vector<std::string>& other_hosts = {});

}  // namespace tandem::tls
