#include "tandem/runner/broker.hpp"

#include "commands.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::commands {

int broker(Arguments arguments) {
  const spec::Command command{
      .name = "tandem broker",
      .summary = "Starts a private RabbitMQ on loopback, prints its URL, and removes it at Ctrl-C.",
      .examples = "tandem broker"};
  if (spec::parse_command_line(command, arguments)) runner::keep_broker();
  return spec::exit_status::done;
}

}  // namespace tandem::commands
