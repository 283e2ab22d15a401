#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "tandem/net/limits.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"
#include "workload.hpp"

int main(int argc, char** argv) try {
  using namespace tandem;
  static constexpr std::array<std::string_view, 3> names = {"bare", "binder", "function"};
  constexpr std::array ways = {peer::run_bare, peer::run_binder, peer::run_function};
  std::size_t way = 0;
  peer::Workload workload{.prefix = fmt::format("tandem-peer-{}.", ::getpid())};
  const spec::Command command{
      .name = "broker-peer",
      .summary = "Prints the messages a second that pass through TANDEM_RABBITMQ_URL's broker.",
      .options = {
          {"way", "WAY", "bare, binder or function",
           [&](std::string_view text, spec::Source) { way = spec::parse_choice(text, names); }},
          {"bytes", "N", "Of each message", spec::set_count(workload.size, 1, 1 << 24)},
          {"window", "N", "Messages in flight", spec::set_count(workload.window, 1, 65'535)},
          {"duration", "DURATION", "After a warm-up", spec::set_duration(workload.length)}}};
  if (!spec::parse_command_line(command, std::vector<std::string>(argv + 1, argv + argc))) return 0;
  const char* url = std::getenv("TANDEM_RABBITMQ_URL");
  if (url == nullptr) throw spec::UsageError("TANDEM_RABBITMQ_URL is not set");
  workload.url = url;
  net::keep_freed_memory();  // As tandem-server does.
  fmt::print("{:.1f}\n", ways.at(way)(workload));
} catch (const std::exception& error) {
  fmt::print(stderr, "broker-peer: {}\n", error.what());
  return tandem::spec::exit_status::cannot_start;
}
