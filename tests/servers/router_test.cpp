#include <gtest/gtest.h>

#include "tandem/testing/bind.hpp"

namespace tandem {
namespace {

template <class Side>
class Routing : public ::testing::Test {
 protected:
  using Router = app::Router<Side>;

  static auto says(std::string text) {
    return [text = std::move(text)](const app::Request&) { return app::text_reply(text); };
  }

  web::TestClient client() { return web::TestClient(testing::bind(app_, router_)); }

  app::Application app_{{}};
  Router router_;
};

using Sides = ::testing::Types<blocking::Side, reactive::Side>;
TYPED_TEST_SUITE(Routing, Sides);

TYPED_TEST(Routing, TheFirstRouteThatMatchesMethodPathAndHeadersAnswers) {
  this->router_.add_reply(app::get("/a").with_header("Accept", "x/y"), this->says("special"))
      .add_reply(app::get("/a"), this->says("plain"))
      .add_reply(app::post("/a"), this->says("posted"))
      .add_reply(app::path("/below/**"), this->says("below"));
  const web::TestClient client = this->client();
  client.send({.path = "/a", .headers = {{"accept", "x/y"}}}).expect_body("special");
  client.get("/a?query").expect_body("plain");
  client.send({"POST", "/a"}).expect_body("posted");
  client.send({"HEAD", "/a"}).expect_header("Content-Length", "5").expect_body("");
  client.send({"PUT", "/a"}).expect_status(405).expect_header("Allow", "GET, HEAD, POST");
  client.send({"PUT", "/below/b/c"}).expect_body("below");
  client.get("/a/").expect_status(404);
}

TYPED_TEST(Routing, TheOrderOfAddingDecidesAndNotHowExactAPatternIs) {
  this->router_.add_reply(app::get("/{any}/b"), this->says("variable"))
      .add_reply(app::get("/a/c"), this->says("literal"))
      .add_reply(app::get("/a/**"), this->says("below"))
      .add_reply(app::post("/a/b"), this->says("posted"))
      .add_reply(app::get("/a/d"), this->says("hidden"));
  const web::TestClient client = this->client();
  client.get("/a/b").expect_body("variable");
  client.get("/a/c").expect_body("literal");
  client.get("/a/d").expect_body("below");
  client.get("/a").expect_body("below");
  client.send({"PUT", "/a/b"}).expect_header("Allow", "GET, HEAD, POST");
}

TYPED_TEST(Routing, NestedRoutesKeepTheirFiltersAndSeeOuterVariables) {
  std::string order;
  const auto noting = [&order](char letter) {
    return [&order, letter](auto& exchange, const auto& next) {
      order += letter;
      return next(exchange);
    };
  };
  typename TestFixture::Router inner;
  inner.add_reply(app::get("/items/{item}"), [](const app::Request& request) {
    return app::text_reply(std::string(request.variable("shop")).append(request.variable("item")));
  });
  inner.filter(noting('i'));
  this->router_.add_reply(app::get("/"), this->says("root"))
      .nest(app::path("/shops/{shop}"), inner)
      .filter(noting('o'));
  const web::TestClient client = this->client();
  client.get("/shops/7/items/%C3%A9").expect_body("7\u00e9");
  client.get("/").expect_body("root");
  client.get("/shops//items/1").expect_status(404);
  EXPECT_EQ(order, "oioo");
}

TYPED_TEST(Routing, OnlyAnHttpErrorShowsItsMessage) {
  this->router_.add_reply(app::get("/{how}"), [](const app::Request& request) -> app::Reply {
    if (request.variable("how") == "openly") throw app::HttpError(418, "a teapot");
    throw std::runtime_error("an inner detail");
  });
  this->client().get("/openly").expect_status(418).expect_body("a teapot\n");
  this->client().get("/quietly").expect_status(500).expect_body("the handler failed\n");
}

TYPED_TEST(Routing, TheTestClientAssertsOnJsonAndSaysWhatCame) {
  this->router_.add_reply(app::get("/"), this->says(R"({"list": [1, {"key": "value"}]})"));
  const web::Expectations reply = this->client().get("/");
  reply.expect_json("/list/1/key", R"("value")").expect_json("/list/0", "1");
  EXPECT_THROW(reply.expect_json("/list/0", "2"), web::ExpectationError);
  EXPECT_THROW(reply.expect_json("/missing", "null"), web::ExpectationError);
  EXPECT_THROW(reply.expect_status(201), web::ExpectationError);
  EXPECT_THROW(reply.expect_header("Server", "other"), web::ExpectationError);
  EXPECT_THROW(reply.expect_body(""), web::ExpectationError);
}

}  // namespace
}  // namespace tandem
