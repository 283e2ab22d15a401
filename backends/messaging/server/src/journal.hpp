#pragma once

#include <atomic>
#include <map>
#include <string>

#include "tandem/messaging/message.hpp"
#include "tandem/net/descriptor.hpp"
#include "tandem/spec/service.hpp"

namespace tandem::messaging {

/// Makes the messages of `send` steps and, where the runner has named a file, notes what becomes of
/// them. Each line is one append, so that processes can share the file and a kill loses no line:
///
///     sent ID NANOSECONDS ENDS -          accepted, and due at so many ends of its paths
///     done ID NANOSECONDS 1 BINDING       processed at one end
///     dead ID NANOSECONDS ENDS BINDING    given up, so that so many ends are never reached
///
/// The times are the monotonic clock's. Thread-safe.
class Journal {
 public:
  struct Ticket {
    std::uint64_t id;
    std::chrono::steady_clock::time_point made;
  };

  explicit Journal(const spec::Service& service);

  Ticket next_ticket();
  static Message message_for(const Ticket& ticket, std::uint64_t size);
  static constexpr std::string_view id_header = "tandem-id";

  void sent(const Ticket& ticket, std::string_view destination) const;
  void processed(const spec::Binding& binding, const Message& message) const;
  void given_up(const spec::Binding& binding, const Message& message) const;

 private:
  std::size_t ends_after(std::string_view destination) const;
  void note(std::string_view event, const spec::Binding& binding, const Message& message,
            std::size_t ends) const;
  void append(const std::string& line) const;

  std::map<std::string, std::size_t, std::less<>> ends_;  ///< By destination.
  net::Descriptor file_;
  std::atomic<std::uint64_t> last_id_;
};

}  // namespace tandem::messaging
