#include "transport.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "tandem/net/socket.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::load {
namespace {

/// Large buffers would soak up a whole message and hide that its client is slow.
void shrink_buffer(int socket, int which) {
  const int size = 4096;
  setsockopt(socket, SOL_SOCKET, which, &size, sizeof size);
}

/// Linux tries every even port before any odd one, so past 14,000 connections each new one would
/// search them all. From 6.8 on, a socket with a range of its own takes either kind, within the
/// system's range. It then closes by a reset, since servers are told to listen on odd ports, and
/// TIME_WAIT would use those up in a few trials.
void allow_odd_ports(int socket) {
  constexpr int ip_local_port_range = 51;
  const std::uint32_t widest = 0xffff'0001;
  if (setsockopt(socket, IPPROTO_IP, ip_local_port_range, &widest, sizeof widest) != 0) return;
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  setsockopt(socket, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

Transfer charge(ssize_t result, std::uint64_t& allowance) {
  if (result < 0) return {0, errno};
  allowance -= static_cast<std::uint64_t>(result);
  return {static_cast<std::size_t>(result)};
}

iovec span_of(std::string_view bytes) { return {const_cast<char*>(bytes.data()), bytes.size()}; }

}  // namespace

Target target_of(const spec::LoadSpec& spec) {
  try {
    Target target{.url = net::parse_url(spec.url), .http2 = spec.http2};
    target.addresses = net::resolve(target.url.host, target.url.port);
    if (target.url.secure) {
      target.tls = tls::Context::client(
          {spec.cacert, spec.insecure, {spec.http2 ? tls::http2 : tls::http1}});
    }
    return target;
  } catch (const std::exception& error) {
    throw spec::UsageError(error.what());
  }
}

Allowance Throttle::between(Time from, Time to) const {
  // As a difference of totals, so that fractions of a byte add up.
  const auto earned = [from, to](const std::optional<std::uint64_t>& rate) {
    if (!rate) return UINT64_MAX;
    const auto by = [&rate](Time time) {
      return std::floor(static_cast<double>(*rate) * in_seconds(time));
    };
    return static_cast<std::uint64_t>(std::min(by(to) - by(from), 1e18));
  };
  return {earned(read_rate), earned(send_rate)};
}

int Transport::open(const net::Address& address, const Throttle& throttle, Security& security) {
  socket_ = net::open_socket(address.family());
  if (!socket_) return errno;
  // The descriptor's number tells how many are open.
  if (socket() > 12'000) allow_odd_ports(socket());
  if (throttle.read_rate) shrink_buffer(socket(), SO_RCVBUF);
  if (throttle.send_rate) shrink_buffer(socket(), SO_SNDBUF);
  const int error = net::start_connect(socket(), address);
  if (error != 0 && error != EINPROGRESS) return error;
  if (security.target.tls) tls_ = std::make_unique<Secured>(security);
  return 0;
}

void Transport::close() {
  if (tls_) say_goodbye();
  tls_.reset();
  socket_.reset();
  has_sent_ = false;
}

Received Transport::receive(std::span<char> buffer, bool discard) {
  const auto [size, error] = read_socket(buffer, discard && !tls_, allowance_.read);
  const Received wire{
      {buffer.data(), size}, error, size == 0 && error != EAGAIN, size < buffer.size()};
  return tls_ ? unseal(wire) : wire;
}

Transfer Transport::send(std::string_view first, std::string_view second) {
  if (tls_) return send_sealed(first, second);
  const Transfer sent = write_socket(first, second, allowance_.send);
  has_sent_ = has_sent_ || sent.size != 0;
  return sent;
}

// libc's recv and send are cancellation points, which costs each call two atomic operations.

Transfer Transport::read_socket(std::span<char> buffer, bool discard, std::uint64_t& allowance) {
  if (allowance == 0) return {0, EAGAIN};
  const std::size_t size = std::min<std::uint64_t>(buffer.size(), allowance);
  return charge(syscall(SYS_recvfrom, socket(), buffer.data(), size, discard ? MSG_TRUNC : 0,
                        nullptr, nullptr),
                allowance);
}

/// A short write has filled the socket or used up the allowance, so it comes with EAGAIN.
Transfer Transport::write_socket(std::string_view first, std::string_view second,
                                 std::uint64_t& allowance) {
  if (allowance == 0) return {0, EAGAIN};
  const std::size_t offered = first.size() + second.size();
  first = first.substr(0, allowance);
  second = second.substr(0, allowance - first.size());
  std::array parts{span_of(first), span_of(second)};
  const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  Transfer sent = charge(second.empty() ? syscall(SYS_sendto, socket(), first.data(), first.size(),
                                                  MSG_NOSIGNAL, nullptr, 0)
                                        : sendmsg(socket(), &message, MSG_NOSIGNAL),
                         allowance);
  if (sent.error == 0 && sent.size < offered) sent.error = EAGAIN;
  return sent;
}

int Dialer::dial(Transport& transport, Attempt& attempt) {
  attempt.address =
      settled_ || attempt.failures == 0 ? first_ : (attempt.address + 1) % addresses_.size();
  return transport.open(addresses_[attempt.address], throttle_, security_);
}

void Dialer::on_success(const Attempt& attempt) {
  first_ = attempt.address;
  settled_ = true;
}

Dialer::Verdict Dialer::on_failure(Attempt& attempt, int error) {
  if (error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOBUFS ||
      error == ENOSPC) {
    ++shortages_.open_files;
    return Verdict::local_fault;
  }
  if (error == tls_error) {
    // The address has answered, and another's refusal would hide what is wrong.
    on_success(attempt);
    attempt.error = error;
    return Verdict::server_fault;
  }
  // An address of a family that this machine lacks says less than a refusal by another.
  const bool unusable = error == EADDRNOTAVAIL || error == EAFNOSUPPORT || error == ENETUNREACH;
  if (attempt.error == 0 || !unusable || settled_) attempt.error = error;
  const bool has_other =
      settled_ ? attempt.address != first_ : attempt.failures + 1 < addresses_.size();
  ++attempt.failures;
  if (has_other) return Verdict::try_again;
  if (attempt.error != EADDRNOTAVAIL) return Verdict::server_fault;
  ++shortages_.local_ports;
  return Verdict::local_fault;
}

void Dialer::on_timeout(const Attempt& attempt) {
  if (!settled_) first_ = (attempt.address + 1) % addresses_.size();
}

std::string_view Dialer::describe(int error) const {
  if (error == tls_error && !security_.fault.empty()) return security_.fault;
  // Whether a reset shows as one or the other is a matter of timing.
  const char* const text = strerrordesc_np(error == EPIPE ? ECONNRESET : error);
  return text != nullptr ? text : "Unknown error";
}

}  // namespace tandem::load
