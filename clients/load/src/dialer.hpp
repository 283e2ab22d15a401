#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "poller.hpp"
#include "transport.hpp"

namespace tandem::load {

/// How often this machine, rather than the server, stood in the way of a connection.
struct Shortages {
  std::uint64_t open_files = 0;
  std::uint64_t local_ports = 0;
};

/// Spreads one thread's connections over the target's addresses, and passes over those that refuse
/// or stay silent. A silent one stays in the race, since it may only be distant or busy.
class Dialer {
 public:
  /// One connection's progress through the addresses.
  struct Attempt {
    struct Overdue {
      net::Descriptor socket;
      std::size_t address = 0;
    };

    std::size_t address = 0;
    std::vector<std::size_t> left_behind;  ///< Addresses that failed, or are overdue.
    std::vector<Overdue> overdue;
    Time began_at = never;
    Time overdue_at = never;  ///< When to call `pass_over`.
    int error = 0;            ///< The most telling so far.
    int weight = 0;           ///< How telling that is.
  };
  enum class Verdict : std::uint8_t { try_again, server_fault, local_fault };

  /// Dialers with consecutive `turn`s start at consecutive addresses.
  Dialer(const Target& target, const Throttle& throttle, const Clock& clock, Poller& poller,
         Duration timeout, std::size_t turn);

  /// Opens `transport`, with its events going to `owner`. Returns 0, or why that failed at once.
  int dial(Transport& transport, Attempt& attempt, void* owner);
  /// Unless `transport` has connected, closes it so that `dial` goes on, and returns true.
  bool pass_over(Transport& transport, Attempt& attempt);
  /// Gives `transport` an overdue socket that has connected before its own.
  void take_winner(Transport& transport, Attempt& attempt);
  void on_success(Attempt& attempt);
  Verdict on_failure(Attempt& attempt, int error);

  const Shortages& shortages() const { return shortages_; }
  const TlsState& tls_state() const { return tls_state_; }
  /// Connections that were made to another address after one had stayed silent.
  std::uint64_t passed_over() const { return passed_over_; }
  /// `Connection refused`. It does not allocate.
  std::string_view describe(int error) const;

 private:
  struct Health {
    Time avoided_until = Time::min();
    bool has_worked = false;
  };

  std::size_t untried(const Attempt& attempt) const {
    return health_.size() - attempt.left_behind.size();
  }
  std::size_t choose(const Attempt& attempt, Time now);
  void resume(Transport& transport, Attempt& attempt, std::size_t overdue);

  Throttle throttle_;
  TlsState tls_state_;
  Poller& poller_;
  std::vector<Health> health_;  ///< For each address.
  Duration head_start_;         ///< That an address has on the next.
  std::size_t turn_;
  std::uint64_t passed_over_ = 0;
  Shortages shortages_;
};

}  // namespace tandem::load
