#include "tandem/http/writer.hpp"

#include <gmock/gmock.h>

namespace tandem::http {
namespace {

TEST(Writer, AGivenHostReplacesTheDefault) {
  const std::vector<Field> fields{{"host", "a.test"}};
  std::string out;
  append_request_head(out, {"PUT", "/p", "default", fields, Framing::length, 3, false});
  EXPECT_EQ(out,
            "PUT /p HTTP/1.1\r\nhost: a.test\r\nContent-Length: 3\r\nConnection: close\r\n\r\n");
}

TEST(Writer, TextCannotBreakOutOfItsPlace) {
  std::string out;
  EXPECT_THROW(append_field(out, "X", "a\r\nY: b"), std::invalid_argument);
  EXPECT_THROW(append_field(out, "X: a", "b"), std::invalid_argument);
  EXPECT_THROW(append_request_head(out, {.target = "/ HTTP/1.1"}), std::invalid_argument);
  EXPECT_EQ(out, "");
}

TEST(Writer, AResponseHasServerAndDate) {
  std::string out;
  append_response_head(out, {.status = 404, .content_type = "text/plain", .content_length = 12});
  EXPECT_THAT(out, ::testing::MatchesRegex(
                       "HTTP/1.1 404 Not Found\r\nServer: tandem\r\n"
                       "Date: [A-Z][a-z]{2}, [0-9]{2} [A-Z][a-z]{2} [0-9]{4} [0-9:]{8} GMT\r\n"
                       "Content-Type: text/plain\r\nContent-Length: 12\r\n\r\n"));
}

}  // namespace
}  // namespace tandem::http
