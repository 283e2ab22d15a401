#pragma once

#include <cstdint>
#include <string_view>

#include "tandem/traces/export.hpp"

namespace tandem::traces {

/// What any format says of a span besides its ids and times, under any generation of names.
struct Attributes {
  std::string_view name;
  std::string_view kind;  ///< `server`, `SERVER` or `SPAN_KIND_SERVER`.
  std::string_view method, route, url, peer, rpc_system;
  std::string_view database_system, database, table, statement;
  std::int64_t status = 0;
  std::int64_t reply_size = 0;
  bool error = false;

  /// `number` is the value as a number or a boolean, if it is one. Unknown keys are passed over.
  void set(std::string_view key, std::string_view text, std::int64_t number);
  /// Sets the span's kind, operation, reply size and outcome.
  void describe(Span& span, Numbering<Operation>& operations) const;
};

}  // namespace tandem::traces
