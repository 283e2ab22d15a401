#include "checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <stdexcept>

#include "tandem/spec/units.hpp"

namespace tandem::commands::verification {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view greeting = "Hello, World!";
constexpr std::string_view json_greeting = R"({"message":"Hello, World!"})";

void expect(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

Reply expect_status(Reply reply, unsigned status) {
  expect(reply.status == status, fmt::format("status {}, not {}", reply.status, status));
  return reply;
}

Reply expect_body(Reply reply, std::string_view wanted) {
  reply = expect_status(std::move(reply), 200);
  const std::string_view got = reply.body;
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(got, wanted).in1 - got.begin());
  constexpr std::size_t shown = 24;
  expect(got == wanted,
         fmt::format("the body has {:?} at byte {} of {}, not {:?} of {}", got.substr(at, shown),
                     at, got.size(), wanted.substr(at, shown), wanted.size()));
  return reply;
}

void expect_type(const Reply& reply, std::string_view type) {
  const auto field = reply.fields.find("content-type");
  const std::string got = field == reply.fields.end() ? "" : field->second;
  expect(http::equals_ignoring_case(got.substr(0, got.find_first_of("; ")), type),
         fmt::format("Content-Type is {:?}, not {}", got, type));
}

void expect_time(Clock::time_point start, Clock::duration least) {
  // Timers that count whole milliseconds may fire up to one early.
  const auto taken = Clock::now() - start;
  expect(taken >= least - 1ms, fmt::format("it took {}, less than {}", spec::format_duration(taken),
                                           spec::format_duration(least)));
}

Reply get(Conversation& server, std::string_view target) {
  server.send({.target = target});
  return server.receive();
}

std::string cycle(std::string_view pattern, std::size_t size) {
  std::string bytes;
  while (bytes.size() < size) bytes += pattern;
  return bytes.substr(0, size);
}

/// Every byte value, with a period that fits no buffer's size.
std::string binary(std::size_t size) {
  std::string pattern(257, '\0');
  for (std::size_t i = 0; i < pattern.size(); ++i) pattern[i] = static_cast<char>(i);
  return cycle(pattern, size);
}

void send_echo(Conversation& server, std::string_view body, http::Framing framing) {
  static constexpr http::Field type[] = {{"Content-Type", "application/octet-stream"}};
  server.send({.method = "POST",
               .target = "/echo",
               .fields = type,
               .framing = framing,
               .content_length = body.size()},
              body);
}

void check_greeting(const Reply& reply, std::string_view type) {
  expect_type(reply, type);
  expect(reply.fields.contains("server"), "no Server header");
  expect(reply.fields.contains("date"), "no Date header");
}

void check_plaintext(Conversation& server) {
  check_greeting(expect_body(get(server, "/plaintext"), greeting), "text/plain");
}

void check_json(Conversation& server) {
  check_greeting(expect_body(get(server, "/json"), json_greeting), "application/json");
}

/// The first request of a route may be slow for other reasons, so the second is timed.
void check_number_after(Conversation& server, const std::string& route, const std::string& number,
                        Clock::duration least) {
  expect_body(get(server, route + "1"), "1");
  const auto start = Clock::now();
  expect_body(get(server, route + number), number);
  expect_time(start, least);
}

void check_delay(Conversation& server) { check_number_after(server, "/delay/", "100", 100ms); }

/// Computing is calibrated rather than timed, so half the time is enough.
void check_cpu(Conversation& server) { check_number_after(server, "/cpu/", "40000", 20ms); }

void check_bytes(Conversation& server) {
  for (const std::size_t size : {0, 27, 1'000'003}) {
    expect_body(get(server, fmt::format("/bytes/{}", size)),
                cycle("abcdefghijklmnopqrstuvwxyz", size));
  }
}

void check_echo(Conversation& server) {
  for (const std::size_t size : {0, 300, 1'000'003}) {
    send_echo(server, binary(size), http::Framing::length);
    expect_body(server.receive(), binary(size));
  }
}

void check_stream(Conversation& server) {
  const auto start = Clock::now();
  Reply reply = expect_status(get(server, "/stream?items=3&interval_ms=200&size=5"), 200);
  expect_type(reply, "text/event-stream");
  std::string shape = cycle("data: .....\n\n", 39);
  for (std::size_t i = 0; i < std::min(shape.size(), reply.body.size()); ++i) {
    if (shape[i] == '.' && reply.body[i] != '\n') shape[i] = reply.body[i];
  }
  expect_body(reply, shape);
  expect_time(start, 400ms);
  expect(reply.body_reads > 1, "the events came all at once");
}

std::int64_t counted_requests(Conversation& server) {
  boost::system::error_code error;
  const auto stats = boost::json::parse(expect_status(get(server, "/stats"), 200).body, error);
  expect(!error && stats.is_object(), "the body is no JSON object");
  for (const char* key : {"requests", "items_produced", "threads"}) {
    const auto* counter = stats.get_object().if_contains(key);
    expect(counter && counter->is_int64(), fmt::format("no whole number \"{}\"", key));
  }
  return stats.at("requests").get_int64();
}

void check_stats(Conversation& server) {
  const std::int64_t before = counted_requests(server);
  for (int i = 0; i < 5; ++i) get(server, "/plaintext");
  // The last one may be counted after its reply has gone, and others may be using the server.
  const std::int64_t after = counted_requests(server);
  expect(before >= 0 && after >= before && after - before >= 4,
         fmt::format("five requests took \"requests\" from {} to {}", before, after));
}

void check_not_found(Conversation& server) { expect_status(get(server, "/no-such-route"), 404); }

void check_keep_alive(Conversation& server) {
  for (int i = 0; i < 5; ++i) {
    expect(expect_body(get(server, "/plaintext"), greeting).keep_alive,
           "the server closes the connection");
  }
}

void check_close(Conversation& server) {
  server.send({.target = "/plaintext", .keep_alive = false});
  expect_body(server.receive(), greeting);
  server.await_close();
}

void check_pipelining(Conversation& server) {
  server.send({.target = "/delay/30"});
  server.send({.target = "/plaintext"});
  send_echo(server, "third", http::Framing::length);
  server.send({.target = "/json"});
  for (const std::string_view body : {{"30"}, greeting, {"third"}, json_greeting}) {
    expect_body(server.receive(), body);
  }
}

void check_chunked(Conversation& server) {
  const std::string large = binary(70'001);
  std::string chunks = "1;name=value\r\na\r\nA\r\n0\r\n\r\nbcdef\r\n";
  http::append_chunk(chunks, large);
  send_echo(server, chunks.append(http::last_chunk), http::Framing::chunked);
  expect_body(server.receive(), "a0\r\n\r\nbcdef" + large);
  expect_body(get(server, "/plaintext"), greeting);
}

void check_head(Conversation& server) {
  server.send({.method = "HEAD", .target = "/plaintext"});
  const Reply reply = expect_status(server.receive(true), 200);
  expect_type(reply, "text/plain");
  const auto length = reply.fields.find("content-length");
  expect(length == reply.fields.end() || length->second == std::to_string(greeting.size()),
         "Content-Length is not that of GET");
  try {
    expect_body(get(server, "/json"), json_greeting);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("was a body sent? After it, {}", error.what()));
  }
}

}  // namespace

std::span<const Check> checks() {
  static constexpr Check all[] = {
      {"plaintext", "GET /plaintext, with Server, Date and Content-Type", check_plaintext},
      {"json", "GET /json, with Server, Date and Content-Type", check_json},
      {"delay", "GET /delay/{ms} waits, then gives the number", check_delay},
      {"cpu", "GET /cpu/{us} takes its time, then gives the number", check_cpu},
      {"bytes", "GET /bytes/{n} repeats the alphabet", check_bytes},
      {"echo", "POST /echo returns every byte", check_echo},
      {"stream", "GET /stream sends its events one by one", check_stream},
      {"stats", "GET /stats counts requests", check_stats},
      {"not-found", "An unknown path gets 404", check_not_found},
      {"keep-alive", "One connection serves several requests", check_keep_alive},
      {"close", "Connection: close ends the connection", check_close},
      {"pipelining", "Pipelined requests are answered in order", check_pipelining},
      {"chunked", "A chunked request body is decoded", check_chunked},
      {"head", "HEAD gets the headers and no body", check_head},
  };
  return all;
}

}  // namespace tandem::commands::verification
