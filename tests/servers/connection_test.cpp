#include <gtest/gtest.h>

#include <array>
#include <random>

#include "tandem/blocking/routes.hpp"
#include "tandem/reactive/routes.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/testing/bind.hpp"

namespace tandem {
namespace {

std::string without_dates(std::string text) {
  for (std::size_t at = 0; (at = text.find("Date: ", at)) != std::string::npos;) text.erase(at, 37);
  return text;
}

/// A few valid requests, with a few bytes changed, dropped or cut off.
std::string damaged_requests(std::mt19937& random) {
  static constexpr std::array requests = {
      "GET /plaintext HTTP/1.1\r\nHost: a\r\n\r\n",
      "HEAD /json HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
      "GET /bytes/9 HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\nxy",
      "POST /echo HTTP/1.1\r\nHost: a\r\nContent-Length: 3\r\n\r\nabc",
      "POST /echo HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n1;e\r\na\r\n0\r\n\r\n",
      "GET /stream?size=2 HTTP/1.1\r\nHost: a\r\n\r\n"};
  static constexpr std::string_view noise = "\r\n :;,/%1f";
  std::string text;
  for (int count = 0; count < 4; ++count) text += requests[random() % requests.size()];
  for (auto edits = random() % 3; edits > 0; --edits) {
    text.replace(random() % text.size(), random() % 2, random() % 2,
                 noise[random() % noise.size()]);
  }
  return random() % 4 == 0 ? text.substr(0, random() % text.size()) : text;
}

TEST(Connections, BothSidesAnswerDamagedInputAlikeHoweverItIsSplit) {
  app::Application app({});
  const auto reference = testing::bind(app, blocking::make_router(app));
  const std::array others = {testing::bind(app, blocking::make_router(app), 1),
                             testing::bind(app, reactive::make_router(app), 1),
                             testing::bind(app, reactive::make_router(app), 29),
                             testing::bind(app, reactive::make_router(app))};
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    const std::string input = damaged_requests(random);
    const std::string expected = without_dates(reference(input));
    refused += expected.find(" 400 ") != std::string::npos ? 1 : 0;
    for (const auto& other : others) ASSERT_EQ(without_dates(other(input)), expected) << input;
  }
  EXPECT_GT(refused, 200);
  EXPECT_LT(refused, 800);
  EXPECT_EQ(app.connections, 0U);
}

TEST(Routers, RefuseAStepThatNothingRuns) {
  for (const spec::Step& step : {spec::Step{spec::step::Query{}}, spec::Step{spec::step::Send{}}}) {
    spec::ServerSpec settings;
    settings.service.routes.push_back({.path = "/", .steps = {{spec::step::Parallel{{{step}}}}}});
    app::Application app(settings);
    EXPECT_THROW(blocking::make_router(app), spec::UsageError);
    EXPECT_THROW(reactive::make_router(app), spec::UsageError);
  }
}

}  // namespace
}  // namespace tandem
