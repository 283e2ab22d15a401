#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>

#include "tandem/net/address.hpp"
#include "tandem/net/descriptor.hpp"

// TCP sockets, all with TCP_NODELAY and closed on exec. Failures throw std::system_error.
namespace tandem::net {

/// A non-blocking listener with the longest backlog that the kernel allows.
Descriptor listen_on(const std::string& host, std::uint16_t port);

Address local_address(int socket);

/// A loopback port that was free a moment ago.
std::uint16_t free_port();

/// A non-blocking socket. Does not throw: none, with `errno` set, on failure.
Descriptor open_socket(int family);

/// Starts to connect a non-blocking socket. Returns 0 if done, else an `errno` value; with
/// EINPROGRESS, ask `pending_error` once the socket is writable.
int start_connect(int socket, const Address& address);
int pending_error(int socket);

/// Blocks until one of `addresses` accepts, and returns a socket that is non-blocking.
Descriptor connect_to(std::span<const Address> addresses, std::chrono::nanoseconds timeout);

/// Blocks until poll(2) reports one of `events`, an error or a hang-up; false after `timeout`.
bool wait_for(int descriptor, short events, std::chrono::nanoseconds timeout);

void set_blocking(int descriptor, bool blocking);

/// While a socket is corked, small writes share packets. On a Unix socket this does nothing.
void set_corked(int socket, bool corked);

/// Bounds each blocking read (`SO_RCVTIMEO`) or write (`SO_SNDTIMEO`) on the socket.
void set_io_timeout(int socket, int option, std::chrono::nanoseconds timeout);

}  // namespace tandem::net
