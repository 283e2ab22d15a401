#include "tandem/web/test_client.hpp"

#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "protocol.hpp"

namespace tandem::web {
namespace {

void expect_that(bool holds, std::string_view what, std::string_view wanted, std::string_view got) {
  if (!holds) throw ExpectationError(fmt::format("{}: expected {}, got {}", what, wanted, got));
}

}  // namespace

const Expectations& Expectations::expect_status(unsigned status) const {
  expect_that(response_.status == status, "status", std::to_string(status),
              fmt::format("{} with the body {}", response_.status, response_.body));
  return *this;
}

const Expectations& Expectations::expect_header(std::string_view name,
                                                std::string_view value) const {
  const auto found = response_.header(name);
  expect_that(found == value, name, value, found.value_or("no such header"));
  return *this;
}

const Expectations& Expectations::expect_body(std::string_view body) const {
  expect_that(response_.body == body, "body", body, response_.body);
  return *this;
}

const Expectations& Expectations::expect_json(std::string_view pointer,
                                              std::string_view json) const {
  boost::system::error_code error;
  const boost::json::value document = boost::json::parse(response_.body, error);
  expect_that(!error, "body", "JSON", response_.body);
  const boost::json::value* found = document.find_pointer(pointer, error);
  expect_that(found != nullptr && *found == boost::json::parse(json), pointer, json,
              found != nullptr ? boost::json::serialize(*found) : "nothing in " + response_.body);
  return *this;
}

Expectations TestClient::send(Request request) const {
  const Options options;
  request.headers.push_back({"Connection", "close"});
  const std::string reply = server_(encode(options, net::parse_url("localhost"), request, false));
  ResponseReader reader;
  reader.expect(request, options.max_body);
  reader.feed(reply);
  Response response;
  while (!reader.read_head(response)) reader.feed({});
  while (!reader.read_body(response.body, ResponseReader::whole)) reader.feed({});
  return Expectations(std::move(response));
}

}  // namespace tandem::web
