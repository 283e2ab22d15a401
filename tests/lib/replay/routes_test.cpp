#include "reading.hpp"

namespace tandem::replay {
namespace {

std::string word(int number) {
  return {'w', static_cast<char>('a' + number / 26), static_cast<char>('a' + number % 26)};
}

TEST(Routes, HoldNoIdAndNoSecret) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"/", "/"},
      {"/api/v2/oauth2/items/17/?token=abc", "/api/v2/oauth2/items/{id}/"},
      {"/orders/f47ac10b-58cc-4372-a567-0e02b2c3d479/lines", "/orders/{id}/lines"},
      {"/reset/kQzXWpLmNBvRt", "/reset/{id}"},
      {"/users/ann%40example.org", "/users/{id}"},
      {"/cart;jsessionid=abc", "/cart"},
      {"/img/photo-7.png", "/img/{id}.png"},
      {"/caf%C3%A9", "/caf%C3%A9"},
      {"/a/a/a/a/a/a/a/a/a/a/a/a", "/a/a/a/a/a/a/a/a/a/a..."},
  };
  for (const auto& [path, route] : cases) {
    EXPECT_THAT(recorded(path).routes, ElementsAre("GET " + route));
  }
}

TEST(Routes, DifferByMethodAndPutTheBusiestFirst) {
  const Recording list = recorded("HEAD /items/1\n/items/2\n/items/new\n/items/3?x");
  EXPECT_THAT(list.routes, ElementsAre("GET /items/{id}", "GET /items/new", "HEAD /items/{id}"));
  std::vector<int> routes;
  routes.reserve(list.requests.size());
  for (const Request& request : list.requests) routes.push_back(request.route);
  EXPECT_THAT(routes, ElementsAre(2, 0, 1, 0));
}

TEST(Routes, TakeManyRareWordsForIdsAndKeepTheFrequentOne) {
  std::string text;
  for (int i = 0; i < 100; ++i) text += "/users/" + word(i) + "/posts\n";
  for (int i = 0; i < 10; ++i) text += "/users/me/posts\n";
  EXPECT_THAT(recorded(text).routes, ElementsAre("GET /users/{id}/posts", "GET /users/me/posts"));
}

TEST(Routes, JoinFilesOfOneKindWhereThereAreManyRoutes) {
  std::string text = "/cart.php\n/logo.png\n";
  for (int i = 0; i < 20; ++i) text += "/css/" + word(i) + ".css\n";
  EXPECT_THAT(recorded(text).routes, ElementsAre("GET *.css", "GET *.png", "GET /cart.php"));
}

TEST(Routes, AreBounded) {
  std::string text;
  for (int i = 0; i < 100; ++i) text += '/' + word(i / 10) + '/' + word(i % 10) + '\n';
  const Recording list = recorded(text);
  ASSERT_EQ(list.routes.size(), 50U);
  EXPECT_EQ(list.routes.back(), "other");
  EXPECT_EQ(std::ranges::count(list.requests, 49, &Request::route), 51);
}

}  // namespace
}  // namespace tandem::replay
