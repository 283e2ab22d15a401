#include <fmt/format.h>

#include <array>
#include <chrono>
#include <optional>
#include <vector>

#include "exchange.hpp"
#include "tandem/spec/command_line.hpp"

namespace tandem::floor {
namespace {

std::string request_with(std::uint16_t port, std::uint64_t body_bytes, bool close) {
  const std::string fields =
      fmt::format("Host: 127.0.0.1:{}\r\n{}", port, close ? "Connection: close\r\n" : "");
  if (body_bytes == 0) return fmt::format("GET /plaintext HTTP/1.1\r\n{}\r\n", fields);
  return fmt::format("POST /plaintext HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n{}", fields,
                     body_bytes, std::string(body_bytes, 'x'));
}

/// Times from its first call, when the connections are open, and prints the rate at the end.
struct Stopwatch {
  spec::Duration length;
  std::optional<std::chrono::steady_clock::time_point> start;

  bool operator()(std::uint64_t replies) {
    const auto now = std::chrono::steady_clock::now();
    if (!start) start = now;
    const std::chrono::duration<double> elapsed = now - *start;
    if (elapsed < length) return true;
    fmt::print("{{\"goodput_rps\": {:.1f}}}\n", static_cast<double>(replies) / elapsed.count());
    return false;
  }
};

void generate(const std::vector<std::string>& arguments) {
  static constexpr std::array<std::string_view, 2> modes = {"epoll", "uring"};
  constexpr std::array loops = {run_on_epoll, run_on_uring};
  std::size_t mode = 0;
  std::uint16_t port = 8080;
  std::size_t connections = 256;
  std::size_t pipeline = 1;
  std::uint64_t body_bytes = 0;
  bool close = false;
  Stopwatch stopwatch{std::chrono::seconds(1)};
  const spec::Command command{
      "floor-load",
      "Asks a loopback server for /plaintext and counts replies without parsing them.",
      {{"mode", "epoll|uring", "How to wait (epoll)",
        [&mode](std::string_view text, spec::Source) { mode = spec::parse_choice(text, modes); }},
       {"port", "PORT", "The server's (8080)", spec::set_count(port, 1, 65535)},
       {"connections", "N", "Connections (256)", spec::set_count(connections, 1, 1'000'000)},
       {"seconds", "DURATION", "How long (1)", spec::set_duration(stopwatch.length)},
       {"pipeline", "N", "Requests under way on each (1)", spec::set_count(pipeline, 1, 1024)},
       {"body-bytes", "SIZE", "POST this many bytes", spec::set_size(body_bytes)},
       {"close", "", "A new connection for each request", spec::set_flag(close)}}};
  if (!spec::parse_command_line(command, arguments)) return;

  Exchange exchange(request_with(port, body_bytes, close));
  exchange.connect = [port] { return connect_to(port); };
  exchange.connections = connections;
  exchange.opening = pipeline;
  exchange.single_use = close;
  exchange.goes_on = stopwatch;
  loops.at(mode)(exchange);
}

}  // namespace
}  // namespace tandem::floor

int main(int argc, char** argv) {
  return tandem::floor::run_program([=] { tandem::floor::generate({argv + 1, argv + argc}); });
}
