#include "reply_reader.hpp"

#include <gtest/gtest.h>

namespace tandem::load {
namespace {

/// Feeds `reply`, and then the connection's end, in parts of `step` bytes.
Result read_in_steps(std::string_view reply, std::size_t step) {
  const spec::LoadSpec spec{.request = {.expect_body = "abab!"}};
  const RequestMix mix(spec::requests_of(spec), target_of({.url = "http://127.0.0.1/"}), false);
  Recorder recorder({.timeout = never}, mix.blank_results(), nullptr, 0);
  ReplyReader reader(mix, recorder);
  auto progress = ReplyReader::Progress::partial;
  for (std::size_t at = 0; at < reply.size(); at += step) {
    EXPECT_EQ(progress, ReplyReader::Progress::partial);
    std::string_view part = reply.substr(at, step);
    progress = reader.read(part, {}, {});
    EXPECT_TRUE(part.empty());
  }
  if (progress == ReplyReader::Progress::partial) progress = reader.read_end();
  recorder.open({});
  recorder.settle(
      {}, progress == ReplyReader::Progress::whole ? reader.finish({}).outcome : Outcome::io_error,
      {});
  Result result;
  recorder.add_to(result);
  return result;
}

TEST(ReplyReader, EveryFramingGivesTheSameHoweverItIsSplit) {
  const std::vector<std::string_view> replies = {
      "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nxababab!y", "HTTP/1.0 200\r\n\r\nxababab!y",
      "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: a\r\n\r\n"
      "HTTP/1.1 200 \r\nX: a\r\n folded\r\ncontent-length:9\r\n\r\nxababab!y",
      "HTTP/1.1 200 OK\r\nTransfer-Encoding: Chunked\r\n\r\n"
      "4;a=b\r\nxaba\r\n05\r\nbab!y\r\n0\r\nTrailer: 1\r\n\r\n"};
  const auto sample = read_in_steps(replies[0], 1000).routes[0].sample;
  for (const std::string_view reply : replies) {
    for (std::size_t step = 1; step <= reply.size(); ++step) {
      const Result result = read_in_steps(reply, step);
      ASSERT_EQ(result.requests.ok, 1U) << reply << " in steps of " << step;
      EXPECT_EQ(result.body_bytes, 9U);
      EXPECT_TRUE(result.routes[0].sample == sample);
    }
  }
}

TEST(ReplyReader, AReplyCutOffAnywhereIsAnError) {
  const std::string_view reply =
      "HTTP/1.1 103 A\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: "
      "chunked\r\n\r\n5\r\nabab!\r\n0\r\n\r\n";
  for (std::size_t size = 1; size < reply.size(); ++size) {
    EXPECT_EQ(read_in_steps(reply.substr(0, size), 7).requests.io_error, 1U) << size;
  }
}

TEST(ReplyReader, PartsOfTheTextDoNotMakeAMatch) {
  for (std::size_t step = 1; step < 40; ++step) {
    EXPECT_EQ(read_in_steps("HTTP/1.1 200 abab!\r\n\r\nabab-------ab!abab", step).requests.bad_body,
              1U);
  }
}

TEST(ReplyReader, EventsAreCountedWithAnyLineEndAndWithoutHeartbeats) {
  const std::string_view reply =
      "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream; charset=utf-8\r\n\r\n"
      "data: a\n\n: ping\n\nid: 1\r\ndata: b\r\ndata: c\r\n\r\n\ndatum: no\n\ndata\r\rdata: cut\n";
  for (std::size_t step = 1; step < 20; ++step) EXPECT_EQ(read_in_steps(reply, step).events, 3U);
}

}  // namespace
}  // namespace tandem::load
