#include "dialer.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "tandem/net/socket.hpp"

namespace tandem::load {
namespace {

constexpr Duration longest_head_start = std::chrono::milliseconds(200);
// Asking again costs one request a round trip, or the whole head start.
constexpr Duration avoided_after_failure = std::chrono::seconds(1);
constexpr Duration avoided_after_silence = std::chrono::minutes(1);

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

bool has_connected(int socket) {
  net::Address peer;
  return getpeername(socket, reinterpret_cast<sockaddr*>(&peer.storage), &peer.size) == 0;
}

}  // namespace

Dialer::Dialer(const Target& target, const Throttle& throttle, const Clock& clock, Poller& poller,
               Duration timeout, std::size_t turn)
    : throttle_(throttle),
      tls_state_{target, clock},
      poller_(poller),
      health_(target.addresses.size()),
      head_start_(std::min(longest_head_start, timeout / 4)),
      turn_(turn) {}

/// The next in turn that is not avoided, or else the one that will be tried again soonest.
std::size_t Dialer::choose(const Attempt& attempt, Time now) {
  std::size_t best = 0;
  Time best_from = Time::max();
  for (std::size_t step = 0; step < health_.size() && best_from > now; ++step) {
    const std::size_t address = (turn_ + step) % health_.size();
    const Time from = health_[address].avoided_until;
    if (from >= best_from || std::ranges::count(attempt.left_behind, address) != 0) continue;
    best = address;
    best_from = from;
  }
  turn_ = best + 1;
  return best;
}

int Dialer::dial(Transport& transport, Attempt& attempt, void* owner) {
  if (untried(attempt) == 0) {
    attempt.overdue_at = never;
    resume(transport, attempt, 0);
    return 0;
  }
  const Time now = tls_state_.clock.now();
  attempt.began_at = std::min(attempt.began_at, now);
  attempt.overdue_at = untried(attempt) > 1 ? now + head_start_ : never;
  attempt.address = choose(attempt, now);

  const net::Address& address = tls_state_.target.addresses[attempt.address];
  net::Descriptor socket = net::open_socket(address.family());
  if (!socket) return errno;
  // The descriptor's number tells how many are open.
  if (socket.get() > 12'000) allow_odd_ports(socket.get());
  if (throttle_.read_rate) shrink_buffer(socket.get(), SO_RCVBUF);
  if (throttle_.send_rate) shrink_buffer(socket.get(), SO_SNDBUF);
  const int error = net::start_connect(socket.get(), address);
  if (error != 0 && error != EINPROGRESS) return error;
  if (!poller_.watch(socket.get(), owner)) return errno;
  transport.open(std::move(socket), tls_state_);
  return 0;
}

void Dialer::resume(Transport& transport, Attempt& attempt, std::size_t overdue) {
  const auto entry = attempt.overdue.begin() + static_cast<std::ptrdiff_t>(overdue);
  attempt.address = entry->address;
  transport.open(std::move(entry->socket), tls_state_);
  attempt.overdue.erase(entry);
}

bool Dialer::pass_over(Transport& transport, Attempt& attempt) {
  attempt.overdue_at = never;
  if (has_connected(transport.socket())) return false;
  health_[attempt.address].avoided_until = tls_state_.clock.now() + avoided_after_silence;
  attempt.left_behind.push_back(attempt.address);
  attempt.overdue.push_back({transport.release(), attempt.address});
  return true;
}

void Dialer::take_winner(Transport& transport, Attempt& attempt) {
  if (attempt.overdue.empty() || has_connected(transport.socket())) return;
  for (std::size_t i = 0; i < attempt.overdue.size(); ++i) {
    if (!has_connected(attempt.overdue[i].socket.get())) continue;
    resume(transport, attempt, i);
    attempt.overdue_at = never;
    return attempt.overdue.clear();
  }
}

void Dialer::on_success(Attempt& attempt) {
  health_[attempt.address] = {.has_worked = true};
  if (!attempt.overdue.empty()) ++passed_over_;
  attempt.overdue.clear();
  attempt.overdue_at = never;
}

Dialer::Verdict Dialer::on_failure(Attempt& attempt, int error) {
  const bool is_shortage =
      error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOBUFS || error == ENOSPC;
  if (is_shortage && attempt.overdue.empty()) {
    ++shortages_.open_files;
    return Verdict::local_fault;
  }
  if (error == tls_error) {
    // The address has answered, and another's refusal would hide what is wrong.
    on_success(attempt);
    attempt.error = error;
    return Verdict::server_fault;
  }
  // An address that has worked says the most, and one of a family that this machine lacks the
  // least.
  Health& health = health_[attempt.address];
  const bool unusable = error == EADDRNOTAVAIL || error == EAFNOSUPPORT || error == ENETUNREACH;
  const int weight = is_shortage ? 0 : health.has_worked ? 3 : unusable ? 1 : 2;
  if (weight >= attempt.weight) {
    attempt.error = error;
    attempt.weight = weight;
  }
  health.avoided_until = tls_state_.clock.now() + avoided_after_failure;
  if (std::ranges::count(attempt.left_behind, attempt.address) == 0)
    attempt.left_behind.push_back(attempt.address);
  if (untried(attempt) > 0 || !attempt.overdue.empty()) return Verdict::try_again;
  if (attempt.error != EADDRNOTAVAIL) return Verdict::server_fault;
  ++shortages_.local_ports;
  return Verdict::local_fault;
}

std::string_view Dialer::describe(int error) const {
  if (error == tls_error && !tls_state_.fault.empty()) return tls_state_.fault;
  // Whether a reset shows as one or the other is a matter of timing.
  const char* const text = strerrordesc_np(error == EPIPE ? ECONNRESET : error);
  return text != nullptr ? text : "Unknown error";
}

}  // namespace tandem::load
