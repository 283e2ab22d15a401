#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tandem/traces/export.hpp"

namespace tandem::traces {

struct Request {
  Span span;
  /// The calls, queries and sends that it waited for, in order of their start and inside its time.
  std::span<const Span> waits;
};

/// What one service did.
struct Traffic {
  std::string service;
  std::deque<Request> requests;           ///< In order of their start, and at least one.
  std::deque<std::vector<Span>> storage;  ///< Of the waits.
  Numbering<Operation> operations;
  std::vector<std::string> notes;
};

/// Without a name, takes the service that gets most requests from outside. Throws spec::UsageError.
Traffic traffic_of(Export traces, const std::optional<std::string>& service);

}  // namespace tandem::traces
