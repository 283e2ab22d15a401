#include "tandem/net/address.hpp"

#include <gtest/gtest.h>

namespace tandem::net {
namespace {

TEST(Url, IsTakenApart) {
  const Url url = parse_url("HTTP://me:p%40ss@[::1]:8080?a={seq}#part");
  EXPECT_EQ(url.host, "::1");
  EXPECT_EQ(url.port, 8080);
  EXPECT_EQ(url.authority, "[::1]:8080");
  EXPECT_EQ(url.target, "/?a={seq}");
  EXPECT_EQ(basic_authorization(url.credentials), "Basic bWU6cEBzcw==");
  EXPECT_EQ(parse_url("localhost/x?next=ftp://y").port, 80);
}

TEST(Url, RefusesWhatWouldReachAnotherPlace) {
  for (const char* text : {"ftp://h/", "http://h:99999/", "http://h:0/", "http:///p", "a b"}) {
    EXPECT_THROW(parse_url(text), std::invalid_argument) << text;
  }
}

TEST(Resolve, LocalhostIsBothLoopbackAddresses) {
  const std::vector<Address> addresses = resolve("localhost", 81);
  ASSERT_EQ(addresses.size(), 2U);
  EXPECT_EQ(addresses[0].to_string(), "127.0.0.1:81");
  EXPECT_EQ(addresses[1].to_string(), "[::1]:81");
}

}  // namespace
}  // namespace tandem::net
