#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "clock.hpp"
#include "tandem/net/address.hpp"
#include "tandem/net/descriptor.hpp"

// The layer that moves bytes. It knows nothing of HTTP, and nothing above it touches a socket.
namespace tandem::load {

struct Target {
  net::Url url;
  std::vector<net::Address> addresses;
};

/// Throws UsageError for a bad URL or an unknown host.
Target target_of(std::string_view url);

/// Bytes that a connection may yet move.
struct Allowance {
  std::uint64_t read = UINT64_MAX;
  std::uint64_t send = UINT64_MAX;
};

/// Bytes a second, for each connection. Absent: as fast as it goes.
struct Throttle {
  std::optional<std::uint64_t> read_rate;
  std::optional<std::uint64_t> send_rate;

  Allowance between(Time from, Time to) const;
};

struct Transfer {
  std::size_t size = 0;
  int error = 0;  ///< An `errno` value. EAGAIN: wait for the poller, or for a new allowance.
};

/// A byte stream that never blocks. It may be sent to while it is still connecting.
class Transport {
 public:
  /// Returns 0, or why connecting failed at once.
  int open(const net::Address& address, const Throttle& throttle);
  void close() { socket_.reset(); }
  int socket() const { return socket_.get(); }

  /// No bytes and no error: the peer has closed. With `discard`, it need not fill the buffer.
  Transfer receive(std::span<char> buffer, bool discard);
  Transfer send(std::string_view first, std::string_view second);
  void allow(Allowance allowance) { allowance_ = allowance; }

 private:
  net::Descriptor socket_;
  Allowance allowance_;
};

/// How often this machine, rather than the server, stood in the way of a connection.
struct Shortages {
  std::uint64_t open_files = 0;
  std::uint64_t local_ports = 0;

  Shortages& operator+=(const Shortages& other) {
    open_files += other.open_files;
    local_ports += other.local_ports;
    return *this;
  }
};

/// Tries the target's addresses in turn, and keeps to the first that works.
class Dialer {
 public:
  /// One connection's progress through the addresses.
  struct Attempt {
    std::size_t address = 0;
    std::size_t failures = 0;
    int error = 0;  ///< The most telling so far.
  };
  enum class Verdict : std::uint8_t { try_again, server_fault, local_fault };

  Dialer(const Target& target, const Throttle& throttle)
      : addresses_(target.addresses), throttle_(throttle) {}

  int dial(Transport& transport, Attempt& attempt) const;
  void on_success(const Attempt& attempt);
  Verdict on_failure(Attempt& attempt, int error);
  void on_timeout(const Attempt& attempt);

  const Shortages& shortages() const { return shortages_; }

 private:
  std::span<const net::Address> addresses_;
  Throttle throttle_;
  std::size_t first_ = 0;
  bool settled_ = false;
  Shortages shortages_;
};

/// `Connection refused`. It does not allocate.
std::string_view describe_error(int error);

}  // namespace tandem::load
