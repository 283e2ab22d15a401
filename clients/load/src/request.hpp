#pragma once

#include <cstdint>

#include "clock.hpp"

namespace tandem::load {

class User;

enum class Outcome : std::uint8_t { ok, bad_status, bad_body, io_error, timeout, unsent };

/// One request, from the moment it falls due until its outcome, however often it is sent.
struct Request {
  Time due{};
  std::uint32_t route = 0;
  bool was_sent = false;
  bool was_lost = false;      ///< HTTP/2: it has been sent again after a connection's end.
  std::uint8_t refusals = 0;  ///< HTTP/2: those that call for a pause.
  std::uint64_t number = 0;   ///< Decides its variables. It is drawn at the first sending.
  User* user = nullptr;       ///< Who has made it, and waits for its outcome.
  Time sent = never;          ///< Open load: when it last went out.

  /// Whether the same reply gives both the same figures.
  bool is_like(const Request& other) const { return due == other.due && route == other.route; }
};

}  // namespace tandem::load
