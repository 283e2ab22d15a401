#include "tandem/tls/certificate.hpp"

#include <fcntl.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <random>

#include "openssl.hpp"
#include "tandem/net/descriptor.hpp"

namespace tandem::tls {
namespace {

void add_extension(X509* certificate, int kind, const std::string& value) {
  X509V3_CTX context{};
  ::X509V3_set_ctx(&context, certificate, certificate, nullptr, nullptr, 0);
  const Owned<X509_EXTENSION, ::X509_EXTENSION_free> extension(
      ::X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str()));
  require(extension && ::X509_add_ext(certificate, extension.get(), -1) == 1,
          "cannot put " + value + " in a certificate");
}

std::string alternative_names(const std::vector<std::string>& other_hosts) {
  std::string names = "DNS:localhost,IP:127.0.0.1,IP:::1";
  for (const std::string& host : other_hosts) {
    if (host.find(',') != std::string::npos) throw std::runtime_error(host + " is not a host");
    const Owned<ASN1_OCTET_STRING, ::ASN1_OCTET_STRING_free> address(::a2i_IPADDRESS(host.c_str()));
    names += (address ? ",IP:" : ",DNS:") + host;
  }
  return names;
}

void describe(X509* certificate, EVP_PKEY* key) {
  constexpr long day = 24L * 60 * 60;
  const auto* title = reinterpret_cast<const unsigned char*>("Tandem throwaway");
  X509_NAME* name = ::X509_get_subject_name(certificate);
  require(::X509_set_version(certificate, X509_VERSION_3) == 1 &&
              ::ASN1_INTEGER_set_uint64(::X509_get_serialNumber(certificate),
                                        std::uint64_t{std::random_device()()} + 1) == 1 &&
              // From yesterday, since another host's clock may be behind.
              ::X509_gmtime_adj(::X509_getm_notBefore(certificate), -day) != nullptr &&
              ::X509_gmtime_adj(::X509_getm_notAfter(certificate), 30 * day) != nullptr &&
              ::X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, title, -1, -1, 0) == 1 &&
              ::X509_set_issuer_name(certificate, name) == 1 &&
              ::X509_set_pubkey(certificate, key) == 1,
          "cannot make a certificate");
}

template <class Write>
void write_new(const std::string& path, mode_t mode, Write write) {
  const net::Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  net::checked(file.get(), ("cannot create " + path).c_str());
  const Owned<BIO, ::BIO_free> out(::BIO_new_fd(file.get(), BIO_NOCLOSE));
  require(out && write(out.get()) == 1, "cannot write " + path);
}

}  // namespace

CertificateFiles make_throwaway_certificate(const std::filesystem::path& folder,
                                            const std::vector<std::string>& other_hosts) {
  const Owned<EVP_PKEY, ::EVP_PKEY_free> key(::EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const Owned<X509, ::X509_free> certificate(::X509_new());
  require(key && certificate, "cannot make a key");
  describe(certificate.get(), key.get());
  add_extension(certificate.get(), NID_subject_alt_name, alternative_names(other_hosts));
  add_extension(certificate.get(), NID_basic_constraints, "critical,CA:FALSE");
  add_extension(certificate.get(), NID_ext_key_usage, "serverAuth");
  require(::X509_sign(certificate.get(), key.get(), ::EVP_sha256()) > 0,
          "cannot sign a certificate");

  CertificateFiles files{folder / "cert.pem", folder / "key.pem"};
  write_new(files.key, 0600, [&](BIO* out) {
    return ::PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
  write_new(files.certificate, 0644,
            [&](BIO* out) { return ::PEM_write_bio_X509(out, certificate.get()); });
  return files;
}

}  // namespace tandem::tls
