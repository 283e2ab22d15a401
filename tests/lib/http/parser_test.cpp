#include "tandem/http/parser.hpp"

#include <gtest/gtest.h>

#include <string>

namespace tandem::http {
namespace {

/// The events as text, with the bytes given `step` at a time and then the close.
std::string transcript(Parser::Kind kind, std::string_view bytes, std::size_t step,
                       Parser::Limits limits) {
  Parser parser(kind, limits);
  std::string text;
  const auto note = [&](Parser::Event event) {
    const Head& head = parser.head();
    if (event == Parser::Event::head) {
      text += "<" + (head.status != 0 ? std::to_string(head.status) : std::string(head.target));
      text += std::string(head.find("x").value_or("")) + (head.keep_alive ? ">" : " close>");
    }
    if (event == Parser::Event::body) text += parser.body();
    if (event == Parser::Event::end) text += '.';
    if (event == Parser::Event::error) text += "!" + std::string(describe(parser.error()));
    return event != Parser::Event::need_more && event != Parser::Event::error;
  };
  for (std::size_t at = 0; at < bytes.size() && parser.error() == Error::none; at += step) {
    const std::string copy(bytes.substr(at, step));  // The parser may keep no view of it.
    std::string_view input = copy;
    while (note(parser.next(input))) {
    }
  }
  if (parser.error() == Error::none) note(parser.finish());
  return text;
}

void expect_at_any_split(Parser::Kind kind, const std::string& bytes, const std::string& expected,
                         Parser::Limits limits = {}) {
  for (std::size_t step = 1; step <= bytes.size(); ++step) {
    ASSERT_EQ(transcript(kind, bytes, step, limits), expected) << bytes << "\nin steps of " << step;
  }
}

void expect_response(const std::string& bytes, const std::string& expected) {
  expect_at_any_split(Parser::Kind::response, bytes, expected);
}

std::string failure(Error error) { return "!" + std::string(describe(error)); }

const std::string ok = "HTTP/1.1 200 OK\r\n";
const std::string chunked = ok + "Transfer-Encoding: chunked\r\n\r\n";

TEST(Parser, ReadsEachFramingOfAResponse) {
  expect_response(ok + "Content-Length: 2\r\n\r\nhi", "<200>hi.");
  expect_response(ok + "Content-Length: 2, 2\r\n\r\nhi", "<200>hi.");
  expect_response(chunked + "A ;n=\"v\"\r\n0123456789\r\n001\r\n!\r\n0\r\nX: t\r\n\r\n",
                  "<200>0123456789!.");
  expect_response(ok + "\r\nto the end", "<200 close>to the end.");
  expect_response(ok + "Transfer-Encoding: gzip\r\n\r\nzz", "<200 close>zz.");
  expect_response("HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n", "<200 close>.");
  expect_response("HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\n\r\n", "<304>.");
  expect_response("HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 204\r\n\r\n", "<103>.<204>.");
  expect_response("HTTP/1.1 204 \r\nX: a\r\n\tb\r\n\r\n", "<204a  \tb>.");
}

TEST(Parser, TakesIrregularResponsesWhoseMeaningIsPlain) {
  for (const char* head :
       {"HTTP/1.1 200 OK\nContent-Length: 2\n\n", "HTTP/1.1 200\nContent-Length: 2\r\n\n",
        "http/1.1  200OK\x01\r\nContent-Length: 2\n\r\n",
        "HTTP/1.1 200 OK\r\nY : a\r\n: b\r\nZ: \x01\rc\r\nContent-Length: 2\r\n\r\n",
        "HTTP/1.1 200 OK\r\nConnection: a \"\r\nContent-Length: 2\r\n\r\n",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: identity\r\nContent-Length: 2\r\n\r\n"}) {
    expect_response(std::string(head) + "hi" + head + "ho", "<200>hi.<200>ho.");
  }
  expect_response("HTTP/1.1 204\nX: a\n b\n\n", "<204a   b>.");
  for (const char* body : {"2\nhi\n0\n\n", "2;a\nhi\r\n0\nX: y\n\n", "2 z\r\nhi\r\r\n0\r\n\r\n"}) {
    expect_response(chunked + body, "<200>hi.");
  }
  expect_response(
      ok + "Content-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n",
      "<200>hi.");
}

TEST(Parser, ARepeatedHeadStillGetsItsOwnBody) {
  expect_response(chunked + "1\r\na\r\n0\r\n\r\n" + chunked + "2\r\nbc\r\n0\r\n\r\n" + ok +
                      "Content-Length: 1\r\n\r\nd" + ok + "Content-Length: 1\r\n\r\ne",
                  "<200>a.<200>bc.<200>d.<200>e.");
}

TEST(Parser, NamesWhatIsBrokenOrCutOff) {
  expect_response("SSH-2.0-server", failure(Error::bad_start_line));
  expect_response("HTTP/1.1 2000 OK\n\n", failure(Error::bad_start_line));
  expect_response(ok + "no colon\r\n\r\n", failure(Error::bad_field));
  expect_response(ok + " X: a\r\n\r\n", failure(Error::bad_field));
  expect_response(ok + "X: " + '\0' + "\r\n\r\n", failure(Error::bad_field));
  expect_response(ok + "Content-Length: 1\nContent-Length: 2\n\n",
                  failure(Error::bad_content_length));
  expect_response(ok + "Content-Length: -1\r\n\r\n", failure(Error::bad_content_length));
  expect_response(ok + "Content-Le", failure(Error::cut_off_head));
  expect_response(ok + "Content-Length: 3\r\n\r\nab", "<200>ab" + failure(Error::cut_off_body));
  expect_response(chunked + "1\r\na\r\n0\r\n", "<200>a" + failure(Error::cut_off_body));
  for (const char* size : {"\r\n", "\n", "0x1\r\n", "-1\r\n", "10000000000000000\r\n"}) {
    expect_response(chunked + size, "<200>" + failure(Error::bad_chunk));
  }
}

TEST(Parser, HoldsRequestsToStricterRules) {
  const auto expect_request = [](const std::string& fields, const std::string& expected) {
    expect_at_any_split(Parser::Kind::request, "\r\nPOST /p HTTP/1.1\r\n" + fields + "\r\n",
                        expected);
  };
  expect_request("Host: [::1]:80\r\n", "</p>.");
  expect_request("Host: a\n", failure(Error::bad_line_ending));
  expect_request("Host: a\r\nX : b\r\n", failure(Error::bad_field));
  expect_request("Host: a\r\nTransfer-Encoding: chunked\r\n\r\n1\n",
                 "</p>" + failure(Error::bad_chunk));
  expect_request("", failure(Error::bad_host));
  expect_request("Host: a b\r\n", failure(Error::bad_host));
  expect_request("Host: a\r\nX: a\r\n b\r\n", failure(Error::bad_field));
  expect_request("Host: a\r\nTransfer-Encoding: chunked, gzip\r\n",
                 failure(Error::bad_transfer_encoding));
  expect_request("Host: a\r\nTransfer-Encoding: gzip\r\nContent-Length: 0\r\n",
                 failure(Error::bad_transfer_encoding));
}

TEST(Parser, LimitsAreExact) {
  const std::string head = ok + "Content-Length: 2\r\n\r\n";
  const auto kind = Parser::Kind::response;
  expect_at_any_split(kind, head + "hi", "<200>hi.", {head.size(), 2});
  expect_at_any_split(kind, head + "hi", failure(Error::head_too_large), {head.size() - 1, 2});
  expect_at_any_split(kind, head + "hi", failure(Error::body_too_large), {head.size(), 1});
  expect_at_any_split(kind, chunked + "1\r\na\r\n1\r\nb\r\n",
                      "<200>a" + failure(Error::body_too_large), {100, 1});
}

}  // namespace
}  // namespace tandem::http
