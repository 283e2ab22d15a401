#include <array>
#include <utility>
#include <vector>

#include "exchange.hpp"
#include "tandem/spec/command_line.hpp"

namespace tandem::floor {
namespace {

void serve(const std::vector<std::string>& arguments) {
  static constexpr std::array<std::string_view, 3> modes = {"epoll", "uring", "threads"};
  constexpr std::array loops = {run_on_epoll, run_on_uring, run_on_threads};
  std::size_t mode = 0;
  std::uint16_t port = 0;
  std::uint64_t body_bytes = 13;
  bool close = false;
  const spec::Command command{
      "floor-server",
      "Answers requests of one length without parsing them, on loopback.",
      {{"mode", "epoll|uring|threads", "How to wait (epoll)",
        [&mode](std::string_view text, spec::Source) { mode = spec::parse_choice(text, modes); }},
       {"port", "PORT", "0 picks a free one (0)", spec::set_count(port, 0, 65535)},
       {"body-bytes", "SIZE", "Of each reply (13)", spec::set_size(body_bytes)},
       {"close", "", "Close each connection after its reply", spec::set_flag(close)}}};
  if (!spec::parse_command_line(command, arguments)) return;

  Exchange exchange(reply_with(body_bytes, close));
  exchange.listener = listen_on(port);
  exchange.single_use = close;
  // From inside the loop, so that a forbidden io_uring fails before the announcement.
  exchange.goes_on = [port, announced = false](std::uint64_t) mutable {
    if (!std::exchange(announced, true)) announce("http", port);
    return true;
  };
  loops.at(mode)(exchange);
}

}  // namespace
}  // namespace tandem::floor

int main(int argc, char** argv) {
  return tandem::floor::run_program([=] { tandem::floor::serve({argv + 1, argv + argc}); });
}
