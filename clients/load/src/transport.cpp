#include "transport.hpp"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <utility>

#include "tandem/http/head.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::load {
namespace {

Transfer charge(ssize_t result, std::uint64_t& quota) {
  if (result < 0) return {0, errno};
  quota -= static_cast<std::uint64_t>(result);
  return {static_cast<std::size_t>(result)};
}

iovec span_of(std::string_view bytes) { return {const_cast<char*>(bytes.data()), bytes.size()}; }

}  // namespace

Endpoint endpoint_of(const spec::LoadSpec& spec, const net::Url& url) {
  for (const auto& [host, port, to_host, to_port] : spec.connect_to) {
    if ((host.empty() || http::equals_ignoring_case(host, url.host)) &&
        (port == 0 || port == url.port))
      return {to_host.empty() ? url.host : to_host, to_port == 0 ? url.port : to_port};
  }
  return {url.host, url.port};
}

Target target_of(const spec::LoadSpec& spec) {
  try {
    Target target{.url = net::parse_url(spec.url), .http2 = spec.http2};
    const auto [host, port] = endpoint_of(spec, target.url);
    target.addresses = spec.unix_socket.empty() ? net::resolve(host, port)
                                                : std::vector{net::unix_address(spec.unix_socket)};
    if (target.url.secure) {
      target.tls = tls::Context::client({spec.cacert,
                                         spec.insecure,
                                         {spec.http2 ? tls::http2 : tls::http1},
                                         spec.cert,
                                         spec.key.empty() ? spec.cert : spec.key});
      // OpenSSL loads its algorithms for the first hello, which no request should wait for.
      const tls::Engine first(*target.tls, target.url.host);
    }
    return target;
  } catch (const std::exception& error) {
    throw spec::UsageError(error.what());
  }
}

ByteQuota Throttle::between(Time from, Time to) const {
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

void Transport::open(net::Descriptor socket, TlsState& tls_state) {
  close();
  socket_ = std::move(socket);
  if (tls_state.target.tls) tls_ = std::make_unique<TlsSession>(tls_state);
}

net::Descriptor Transport::release() {
  if (tls_) send_close_notify();
  tls_.reset();
  has_sent_ = false;
  return std::exchange(socket_, {});
}

Received Transport::receive(std::span<char> buffer, bool discard) {
  const auto [size, error] = read_socket(buffer, discard && !tls_, quota_.read);
  const Received wire{
      {buffer.data(), size}, error, size == 0 && error != EAGAIN, size < buffer.size()};
  return tls_ ? unseal(wire) : wire;
}

Transfer Transport::send(std::string_view first, std::string_view second) {
  if (tls_) return send_sealed(first, second);
  const Transfer sent = write_socket(first, second, quota_.send);
  has_sent_ = has_sent_ || sent.size != 0;
  return sent;
}

// libc's recv and send are cancellation points, which costs each call two atomic operations.

Transfer Transport::read_socket(std::span<char> buffer, bool discard, std::uint64_t& quota) {
  if (quota == 0) return {0, EAGAIN};
  const std::size_t size = std::min<std::uint64_t>(buffer.size(), quota);
  return charge(syscall(SYS_recvfrom, socket(), buffer.data(), size, discard ? MSG_TRUNC : 0,
                        nullptr, nullptr),
                quota);
}

/// A short write has filled the socket or used up the quota, so it comes with EAGAIN.
Transfer Transport::write_socket(std::string_view first, std::string_view second,
                                 std::uint64_t& quota) {
  if (quota == 0) return {0, EAGAIN};
  const std::size_t offered = first.size() + second.size();
  if (offered > quota) {
    first = first.substr(0, quota);
    second = second.substr(0, quota - first.size());
  }
  std::array parts{span_of(first), span_of(second)};
  const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  Transfer sent = charge(second.empty() ? syscall(SYS_sendto, socket(), first.data(), first.size(),
                                                  MSG_NOSIGNAL, nullptr, 0)
                                        : sendmsg(socket(), &message, MSG_NOSIGNAL),
                         quota);
  if (sent.error == 0 && sent.size < offered) sent.error = EAGAIN;
  return sent;
}

}  // namespace tandem::load
