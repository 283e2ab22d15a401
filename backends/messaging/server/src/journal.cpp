#include "journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdlib>

namespace tandem::messaging {
namespace {

std::size_t count_ends(const spec::Service& service, std::string_view destination) {
  std::size_t ends = 0;
  for (const spec::Binding* binding : spec::bindings_reading(service, destination)) {
    ends += std::max<std::size_t>(count_ends(service, binding->output), 1);
  }
  return ends;
}

auto nanoseconds_of(std::chrono::steady_clock::time_point time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

}  // namespace

Journal::Journal(const spec::Service& service)
    : last_id_(static_cast<std::uint64_t>(::getpid()) << 40) {
  for (const spec::Binding& binding : service.bindings) {
    ends_[binding.input] = count_ends(service, binding.input);
  }
  if (const char* path = std::getenv(spec::journal_variable)) {
    file_.reset(net::checked(::open(path, O_WRONLY | O_APPEND | O_CLOEXEC), path));
  }
}

Journal::Ticket Journal::next_ticket() { return {++last_id_, std::chrono::steady_clock::now()}; }

Message Journal::message_for(const Ticket& ticket, std::uint64_t size) {
  return {.body = std::string(size, 'm'),
          .headers = {{std::string(id_header), std::to_string(ticket.id)}}};
}

std::size_t Journal::ends_after(std::string_view destination) const {
  const auto found = ends_.find(destination);
  return found == ends_.end() ? 0 : found->second;
}

void Journal::sent(const Ticket& ticket, std::string_view destination) const {
  const std::size_t ends = ends_after(destination);
  if (!file_ || ends == 0) return;
  append(fmt::format("sent {} {} {} -\n", ticket.id, nanoseconds_of(ticket.made), ends));
}

void Journal::processed(const spec::Binding& binding, const Message& message) const {
  if (ends_after(binding.output) == 0) note("done", binding, message, 1);
}

void Journal::given_up(const spec::Binding& binding, const Message& message) const {
  note("dead", binding, message, std::max<std::size_t>(ends_after(binding.output), 1));
}

void Journal::note(std::string_view event, const spec::Binding& binding, const Message& message,
                   std::size_t ends) const {
  const auto id = message.headers.find(id_header);
  if (!file_ || id == message.headers.end()) return;
  append(fmt::format("{} {} {} {} {}\n", event, std::strtoull(id->second.c_str(), nullptr, 10),
                     nanoseconds_of(std::chrono::steady_clock::now()), ends, binding.name));
}

/// A missing line would be reported as a lost message, so a full disk ends the server instead.
void Journal::append(const std::string& line) const {
  if (::write(file_.get(), line.data(), line.size()) == std::ssize(line)) return;
  std::perror("tandem-server: cannot write the journal of messages");
  std::_Exit(EXIT_FAILURE);
}

}  // namespace tandem::messaging
