#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tandem/spec/units.hpp"

namespace tandem::spec {

/// The file in which a server notes what becomes of each message.
inline constexpr const char* journal_variable = "TANDEM_JOURNAL";

/// Ties the function of this name to destinations. With only an output it is a supplier, and with
/// only an input a consumer.
struct Binding {
  std::string name;
  std::string input;
  std::string output;
  /// The members of a group share the input's messages. Empty: this process gets them all.
  std::string group;
  /// Messages in progress at once. Absent: 1 for an imperative function, and otherwise `prefetch`.
  std::optional<std::size_t> concurrency;
  std::size_t prefetch = 250;
  std::size_t attempts = 3;
  Duration backoff = std::chrono::milliseconds(100);  ///< Doubles after each failed attempt.
  Duration every = std::chrono::seconds(1);           ///< The pause between a supplier's polls.
  std::string route;                                  ///< A path that serves the function too.
};

/// How many partitions a destination has, where that is more than one.
using Partitions = std::map<std::string, std::size_t, std::less<>>;

/// Throws UsageError unless `name` can stand for a destination, a group or a binding.
void check_messaging_name(std::string_view name);

}  // namespace tandem::spec
