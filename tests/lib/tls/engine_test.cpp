#include "tandem/tls/engine.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <utility>

#include "tandem/tls/certificate.hpp"

namespace tandem::tls {
namespace {

namespace fs = std::filesystem;

class Tls : public testing::Test {
 protected:
  ~Tls() override { fs::remove_all(folder_); }

  /// Moves bytes both ways, `step` at a time, until neither end has any to send.
  void converse(Engine& client, std::size_t step = 1 << 20) {
    const auto pass = [step](Engine& from, Engine& to, std::string& plain) {
      const std::string bytes = std::exchange(from.output(), {});
      for (std::size_t at = 0; at < bytes.size(); at += step) {
        to.decrypt(std::string_view(bytes).substr(at, step), plain);
      }
    };
    while (!client.output().empty() || !server_.output().empty()) {
      pass(client, server_, at_server_);
      pass(server_, client, at_client_);
    }
  }

  static fs::path make_folder() {
    std::string pattern = fs::temp_directory_path() / "tandem-tls-XXXXXX";
    return ::mkdtemp(pattern.data());
  }

  fs::path folder_ = make_folder();
  CertificateFiles files_ = make_throwaway_certificate(folder_, {"a.test", "192.0.2.1"});
  Context serving_ = Context::server({files_.certificate, files_.key, {http2, http1}});
  Context trusting_ = Context::client({.ca_file = files_.certificate, .protocols = {http1, http2}});
  Engine server_{serving_};
  std::string at_server_;
  std::string at_client_;
};

class TlsHost : public Tls, public testing::WithParamInterface<const char*> {};

TEST_P(TlsHost, IsCoveredByTheThrowawayCertificate) {
  Engine client(trusting_, GetParam());
  converse(client);
  EXPECT_TRUE(client.is_established());
  EXPECT_EQ(client.protocol(), "h2");
}

INSTANTIATE_TEST_SUITE_P(Each, TlsHost,
                         testing::Values("localhost", "::1", "A.test.", "192.0.2.1"));

TEST_F(Tls, AnotherHostIsRefused) {
  Engine client(trusting_, "b.test");
  try {
    converse(client);
    FAIL();
  } catch (const std::system_error& error) {
    EXPECT_EQ(error.code().category(), certificate_category());
  }
}

TEST_F(Tls, AllComesOutHoweverTheBytesAreSplit) {
  Engine client(trusting_, "localhost");
  converse(client, 1);
  const std::string body(100'000, 'b');
  for (const std::size_t step : {7, 16'406, 1'000'000}) {
    for (net::Outgoing left{"head", body}; !left.empty();) client.encrypt_some(left);
    converse(client, step);
    EXPECT_TRUE(std::exchange(at_server_, {}) == "head" + body) << step;
  }
}

TEST_F(Tls, AClientNeedsTheClosureAlert) {
  Engine client(trusting_, "localhost");
  converse(client);
  EXPECT_THROW(client.take_end(), std::system_error);
  server_.encrypt("last");
  server_.close();
  converse(client);
  EXPECT_EQ(at_client_, "last");
  EXPECT_NO_THROW(client.take_end());
}

TEST_F(Tls, ADamagedRecordGivesNothing) {
  Engine client(trusting_, "localhost");
  converse(client);
  client.encrypt("request");
  client.output().back() ^= 1;
  EXPECT_THROW(converse(client), std::system_error);
  EXPECT_EQ(at_server_, "");
}

TEST_F(Tls, AKeyIsPrivateAndNeverOverwritten) {
  EXPECT_EQ(fs::status(files_.key).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THROW(make_throwaway_certificate(folder_), std::runtime_error);
}

}  // namespace
}  // namespace tandem::tls
