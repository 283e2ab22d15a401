#pragma once

#include <functional>

#include "tandem/web/message.hpp"

namespace tandem::web {

/// An expectation was not met. Any test framework reports it, with what came instead.
class ExpectationError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// A response to assert on. Each `expect_` throws ExpectationError or returns this, for chaining.
class Expectations {
 public:
  explicit Expectations(Response response) : response_(std::move(response)) {}

  const Expectations& expect_status(unsigned status) const;
  const Expectations& expect_header(std::string_view name, std::string_view value) const;
  const Expectations& expect_body(std::string_view body) const;
  /// The body is JSON, with the value that `json` spells at `pointer` (RFC 6901).
  const Expectations& expect_json(std::string_view pointer, std::string_view json) const;

  const Response& response() const { return response_; }

 private:
  Response response_;
};

/// A client with no socket. `testing::bind(router)` makes its `Server` from a router.
class TestClient {
 public:
  /// From all the bytes of a request to all the bytes of its reply.
  using Server = std::function<std::string(std::string_view)>;

  explicit TestClient(Server server) : server_(std::move(server)) {}

  Expectations send(Request request) const;
  Expectations get(std::string path) const { return send({.path = std::move(path)}); }

 private:
  Server server_;
};

}  // namespace tandem::web
