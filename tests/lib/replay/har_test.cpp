#include <fmt/ranges.h>

#include "reading.hpp"

namespace tandem::replay {
namespace {

std::string entry(std::string_view url, const std::vector<spec::Header>& headers = {},
                  std::string_view post_data = "null") {
  Texts fields;
  for (const auto& [name, value] : headers) {
    fields.push_back(fmt::format(R"({{"name": "{}", "value": "{}"}})", name, value));
  }
  return fmt::format(R"({{"startedDateTime": "2027-01-04T12:00:00.5Z", "request": {{"url": "{}",
      "method": "{}", "headers": [{}], "postData": {}}}, "response": {{"status": 200}}}})",
                     url, post_data == "null" ? "GET" : "POST", fmt::join(fields, ","), post_data);
}

Recording har(const Texts& entries) {
  return recorded(fmt::format(R"({{"log": {{"entries": [{}]}}}})", fmt::join(entries, ",")),
                  Writes::keep);
}

Texts headers_of(const Message& message) {
  Texts texts;
  for (const auto& [name, value] : message.headers) texts.push_back(name + ": " += value);
  return texts;
}

std::string body_of(std::string_view post_data) {
  return har({entry("http://a.invalid/", {}, post_data)}).messages[0].body;
}

TEST(Har, IsSortedAtItsOwnTimesWhateverItsRepliesHold) {
  const Recording shop = read(TANDEM_CHECKOUT "/tests/fuzz/seeds/recording/shop.har", Writes::keep);
  EXPECT_THAT(requests_of(shop), ElementsAre("0 GET /items/7 200", "250 POST /up 303"));
  EXPECT_EQ(shop.messages[shop.requests[1].message].body,
            "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.gif\"\r\n\r\nGIF\r\n"
            "--b--\r\n");
}

TEST(Har, DropsWhatNamesAHostOrBelongsToTheRecordedConnection) {
  const Recording recording = har({entry("https://a.invalid/", {{":authority", "a.invalid"},
                                                                {"HOST", "a.invalid"},
                                                                {"origin", "https://a.invalid"},
                                                                {"Referer", "https://a.invalid/"},
                                                                {"Proxy-Authorization", "x"},
                                                                {"Connection", "close"},
                                                                {"If-None-Match", "7"},
                                                                {"Content-Length", "9"},
                                                                {"Cookie", "id={seq}"}})});
  EXPECT_THAT(headers_of(recording.messages[0]), ElementsAre("Cookie: id={seq}"));
  EXPECT_THAT(texts_of(recording.altered), ElementsAre(HasSubstr("without a body")));
}

TEST(Har, KeepsCredentialsOnlyForThePagesOwnHost) {
  const std::vector<spec::Header> headers = {
      {"Referer", "https://www.shop.invalid/"}, {"X-Key", "k"}, {"Accept", "*/*"}};
  const Recording recording = har(
      {entry("https://ads.invalid/beacon", headers), entry("https://sso.shop.invalid/a", headers),
       entry("https://www.shop.invalid/b", headers), entry("https://www.shop.invalid:8/c", headers),
       entry("https://bank.invalid/d", {{"Cookie", "c=1"}})});
  EXPECT_THAT(requests_of(recording),
              ElementsAre("0 GET /a 200", "0 GET /b 200", "0 GET /c 200", "0 GET /d 200"));
  EXPECT_THAT(headers_of(recording.messages[0]), ElementsAre("Accept: */*"));
  EXPECT_THAT(headers_of(recording.messages[1]), ElementsAre("X-Key: k", "Accept: */*"));
  EXPECT_THAT(headers_of(recording.messages[2]), ElementsAre("Accept: */*"));
  EXPECT_THAT(recording.messages[3].headers, IsEmpty());
  EXPECT_THAT(texts_of(recording.skipped),
              ElementsAre("1 from 1: fetched by the page from another site"));
  EXPECT_THAT(texts_of(recording.altered),
              ElementsAre("3 from 2: sent without the credentials of another host"));
}

TEST(Har, CountsTheEntriesThatCannotBeSent) {
  const Recording recording =
      har({entry("http://a.invalid/"), entry("data:text/plain,a"), "{}",
           entry("http://a.invalid/", {{"X", R"(a\r\nHost: b)"}}),
           R"({"startedDateTime": "2027-01-04T12:00:00Z", "_fromCache": "disk"})",
           R"({"startedDateTime": "2027-01-04T12:00:00Z", "request": {"method": "GET", "url": "/"},
               "response": {"status": 200, "_transferSize": 0}})"});
  EXPECT_THAT(texts_of(recording.skipped),
              ElementsAre("1 from 2: not for a path or an http URL",
                          "1 from 3: an entry without a valid startedDateTime",
                          "1 from 4: a request with a malformed header",
                          "2 from 5: answered by the browser's cache"));
}

TEST(Har, GivesBodiesAsTheyWereSent) {
  EXPECT_EQ(body_of(R"({"text": "a=b+c", "params": [{"name": "a", "value": "b+c"}]})"), "a=b+c");
  EXPECT_EQ(body_of(R"({"params": [{"name": "a", "value": "b&c"}, {"name": "d"}]})"), "a=b%26c&d=");
  EXPECT_EQ(body_of(R"({"text": "aGk=", "encoding": "base64"})"), "hi");
}

TEST(Har, ThatIsDamagedNamesTheEntry) {
  EXPECT_THAT(refusal(R"({"log": {"entries": [{}, {"request": 7}]}})"),
              HasSubstr("file is damaged at entry 2"));
}

}  // namespace
}  // namespace tandem::replay
