#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "transport.hpp"

namespace tandem::load {
namespace {

constexpr std::size_t sealed_at_once = std::size_t{64} << 10;

}  // namespace

Transport::TlsSession::TlsSession(TlsState& shared)
    : tls_state(shared),
      opened_at(shared.clock.now()),
      engine(*shared.target.tls, shared.target.url.host) {
  tls_state.handshakes.begin(opened_at);
  add_work(opened_at);
}

Transport::TlsSession::~TlsSession() {
  if (!is_concluded) tls_state.handshakes.abandon();
}

void Transport::TlsSession::add_work(Time start) {
  const Duration work = tls_state.clock.now() - start;
  computed += work;
  tls_state.handshakes.add_work(work);
}

/// It is not throttled: a slow client's rates are for its requests and replies.
int Transport::advance_handshake() {
  std::array<char, std::size_t{16} << 10> buffer;
  std::uint64_t unlimited = UINT64_MAX;
  while (!tls_->engine.is_established()) {
    const Time now = tls_->tls_state.clock.now();
    if (const int error = push_records(unlimited)) return error;
    tls_->greeted_at = std::min(tls_->greeted_at, now);
    const auto [size, error] = read_socket(buffer, false, unlimited);
    if (error != 0) return error;
    if (size == 0) {
      tls_->tls_state.fault = "a connection closed during the TLS handshake";
      return tls_error;
    }
    const int failure = decrypt({buffer.data(), size}, tls_->early);
    tls_->add_work(now);
    if (failure != 0) return failure;
  }
  return conclude_handshake();
}

int Transport::conclude_handshake() {
  TlsState& tls_state = tls_->tls_state;
  const tls::Engine& engine = tls_->engine;
  if (tls_state.target.http2 && engine.protocol() != tls::http2) {
    tls_state.fault = "the server does not offer HTTP/2";
    tls_state.obstacle = "The server does not offer HTTP/2 by ALPN: leave out --http2.";
    return tls_error;
  }
  const Time now = tls_state.clock.now();
  tls_->is_concluded = true;
  tls_state.handshakes.complete(now, now - tls_->opened_at, tls_->computed);
  tls_state.seen.handshake.record(now - tls_->greeted_at);
  tls_state.seen.version = engine.version();
  tls_state.seen.cipher = engine.cipher();
  tls_state.seen.group = engine.group();
  return 0;
}

int Transport::decrypt(std::string_view wire, std::string& plain) {
  try {
    tls_->engine.decrypt(wire, plain);
    return 0;
  } catch (const std::system_error& error) {
    TlsState& tls_state = tls_->tls_state;
    tls_state.fault = error.code().message();
    if (!tls_->engine.is_established()) {
      tls_state.obstacle = fmt::format(
          "No TLS connection could be made, as {}. {}", tls_state.fault,
          error.code().category() == tls::certificate_category()
              ? "Use a host name that the certificate is for, trust its issuer with "
                "--cacert, or check nothing with --insecure."
              : "Check the URL's scheme and port, and with --http2 that the server offers it.");
    }
    return tls_error;
  }
}

int Transport::push_records(std::uint64_t& quota) {
  std::string& records = tls_->engine.output();
  if (records.empty()) return 0;
  const auto [size, error] = write_socket(records, {}, quota);
  records.erase(0, size);
  return error;
}

Received Transport::unseal(Received wire) {
  std::string& plain = tls_->tls_state.plain;
  plain.clear();
  if (!tls_->early.empty()) plain = std::exchange(tls_->early, {});
  if (const int error = decrypt(wire.bytes, plain)) return {plain, error, true};
  if (tls_->engine.has_ended()) return {plain, 0, true};
  wire.bytes = plain;
  return wire;
}

Transfer Transport::send_sealed(std::string_view first, std::string_view second) {
  tls::Engine& engine = tls_->engine;
  if (const int error = engine.is_established() ? 0 : advance_handshake()) return {0, error};
  if (tls_->sealed == 0) {
    // A server can read only whole records, so a slow client's must be small.
    const std::size_t most = std::min<std::uint64_t>(sealed_at_once, quota_.send);
    first = first.substr(0, most);
    second = second.substr(0, most - first.size());
    engine.encrypt(first);
    engine.encrypt(second);
    tls_->sealed = first.size() + second.size();
  }
  const std::size_t waiting = engine.output().size();
  const int error = tls_->sealed == 0 ? EAGAIN : push_records(quota_.send);
  has_sent_ = has_sent_ || engine.output().size() < waiting;
  if (error != 0) return {0, error};
  return {std::exchange(tls_->sealed, 0)};
}

/// The closure alert, or the one that tells why the handshake failed, if it fits at once.
void Transport::send_close_notify() {
  if (tls_->sealed != 0 || tls_->engine.has_ended() || tls_->greeted_at == never) return;
  std::uint64_t unlimited = UINT64_MAX;
  tls_->engine.close();
  push_records(unlimited);
}

}  // namespace tandem::load
