#include "reading.hpp"

namespace tandem::replay {
namespace {

/// The servers themselves wrote these logs, of the same ten requests.
Recording real_log(const std::string& server) {
  return read(TANDEM_CHECKOUT "/tests/fuzz/seeds/recording/" + server + ".log", Writes::skip);
}

std::string line(std::string_view time, std::string_view request, int status = 200) {
  return fmt::format("::1 - - [{}] \"{} HTTP/2.0\" {} 5\n", time, request, status);
}

constexpr std::string_view noon = "04/Jan/2027:12:00:00 +0000";

TEST(AccessLog, OfNginxAndApacheGiveTheSameRequests) {
  for (const char* server : {"nginx", "apache"}) {
    const Recording log = real_log(server);
    EXPECT_THAT(requests_of(log),
                ElementsAre("0 GET /index.html 200", R"(200 GET /items/7?q="a\b" 404)",
                            "400 GET /caf%C3%A9 404", "600 GET /items/8?x=1 404",
                            "800 HEAD /index.html 200"));
    EXPECT_THAT(texts_of(log.skipped),
                ElementsAre("1 from 5: a write, which --replay-writes would send",
                            "1 from 7: not for a path or an http URL",
                            "1 from 8: a tunnel or a WebSocket", "2 from 9: not an HTTP request"));
  }
}

TEST(AccessLog, OfTomcat) {
  EXPECT_THAT(requests_of(real_log("tomcat")),
              ElementsAre("0 GET /index.html 200", "1000 GET /index.html 200",
                          R"(1250 GET /items/7?q="a\b" 404)", "1500 GET /items/8?x=1 404",
                          "1750 HEAD /index.html 200"));
}

TEST(AccessLog, IsSortedAcrossZonesAndKeepsTheOrderWithinASecond) {
  EXPECT_THAT(requests_of(recorded(line("01/Jan/2027:00:00:01 +0000", "GET /b") +
                                   line("01/Jan/2027:05:29:59 +0530", "GET /a") +
                                   line("31/Dec/2026:19:00:01 -0500", "GET /c"))),
              ElementsAre("0 GET /a 200", "2000 GET /b 200", "2500 GET /c 200"));
}

TEST(AccessLog, KeepsTimesThatAreFinerThanASecond) {
  EXPECT_THAT(requests_of(recorded(line("04/Jan/2027:12:00:00.000 +0000", "GET /a") +
                                   line("04/Jan/2027:12:00:00.000 +0000", "GET /b") +
                                   line("2027-01-04T12:00:00.03Z", "GET /c"))),
              ElementsAre("0 GET /a 200", "0 GET /b 200", "30 GET /c 200"));
}

TEST(AccessLog, KeepsWritesOnlyWhenAsked) {
  const std::string text = line(noon, "POST /a", 201) + line(noon, "DELETE /a", 204);
  EXPECT_THAT(refusal(text), HasSubstr("2 skipped as a write, which --replay-writes"));
  const Recording log = recorded(text, Writes::keep);
  EXPECT_THAT(requests_of(log), ElementsAre("0 POST /a 201", "500 DELETE /a 204"));
  EXPECT_THAT(texts_of(log.altered), ElementsAre(HasSubstr("1 from 1: sent without a body")));
}

TEST(AccessLog, HasNoStatusWhereTheClientLeft) {
  EXPECT_THAT(requests_of(recorded(line(noon, "GET /a", 499))), ElementsAre("0 GET /a 0"));
}

TEST(AccessLog, CannotBreakOutOfTheRequestLine) {
  EXPECT_THAT(requests_of(recorded(line(noon, R"(GET /a\r\nHost:\x20b\u0000\\)"))),
              ElementsAre(R"(0 GET /a%0D%0AHost:%20b%00\ 200)"));
}

TEST(AccessLog, CountsLinesThatAreCutOrHaveNoSuchDate) {
  const Recording log =
      recorded("/5.0\"\n\n" + line(noon, "GET /a") + line("31/Feb/2027:12:00:00 +0000", "GET /b") +
               line(noon, "GET /c").substr(0, 48));
  EXPECT_THAT(requests_of(log), ElementsAre("0 GET /a 200"));
  EXPECT_THAT(texts_of(log.skipped),
              ElementsAre("3 from 1: not in the common or combined log format"));
}

TEST(PathList, KeepsItsOrderAndNamesNoHost) {
  const Recording list = recorded(
      "\xef\xbb\xbf/z\r\n\r\n# a note\r\n HEAD /b#top \r\nHTTPS://ann:pw@shop.invalid:8?x=/1\r\n"
      "\"/caf\xc3\xa9\"\r\n/a 200\r\nhttp://shop.invalid");
  EXPECT_FALSE(list.timed());
  EXPECT_THAT(requests_of(list), ElementsAre("0 GET /z 0", "0 HEAD /b 0", "0 GET /?x=/1 0",
                                             "0 GET /caf%C3%A9 0", "0 GET / 0"));
  EXPECT_THAT(texts_of(list.skipped), ElementsAre("1 from 7: not a path or a URL without spaces"));
}

TEST(OtherFiles, AreToldWhatTheySeemToBe) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {" \n\n", "file is empty"},
      {"\x1f\x8b\x08", "gzip"},
      {"\xff\xfe/", "UTF-16"},
      {"<!DOCTYPE html>\n<script>\n//x\n</script>", "HTML"},
      {"[\n{}]", "a JSON array"},
      {"{\"uri\": \"/a\"}\n{\"uri\": \"/b\"}\n", "JSON lines"},
      {"{\"log\": {\"entries\": [{", "cut short"},
      {"#Software: IIS\n2027-01-04 12:00:00 GET /a", "W3C"},
      {"2027/01/04 12:00:00 [error] 1#1: *2 request: \"GET /a HTTP/1.1\"", "an error log"},
      {"12:00:00 \"GET /a HTTP/1.1\" 200", "other than common or combined"},
      {"name,password\nann,hunter2\n", "a table"},
      {line(noon, "GET /a").insert(60, " 5\r::1"), "a carriage return alone"},
  };
  for (const auto& [text, kind] : cases) EXPECT_THAT(refusal(text), HasSubstr(kind));
}

TEST(OtherFiles, ThatCannotBeReadGiveTheCause) {
  const auto says = [](const char* cause) {
    return testing::ThrowsMessage<spec::UsageError>(HasSubstr(cause));
  };
  EXPECT_THAT([] { read(TANDEM_CHECKOUT "/absent", Writes::skip); }, says("No such file"));
  EXPECT_THAT([] { read(TANDEM_CHECKOUT, Writes::skip); }, says("Is a directory"));
}

}  // namespace
}  // namespace tandem::replay
