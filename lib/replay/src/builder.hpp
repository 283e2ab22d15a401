#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "tandem/replay/recording.hpp"

namespace tandem::replay {

/// Why a file cannot be replayed, in words that follow its name.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A request as a file has it.
struct Logged {
  std::uint64_t number = 0;  ///< Of its line or entry.
  std::chrono::nanoseconds time{};
  std::string_view method;
  std::string_view url;
  std::int64_t status = 0;
};

bool is_method(std::string_view text);

/// Applies the rules that all formats share, and puts the requests in order.
class Builder {
 public:
  Builder(Format format, Writes writes) : writes_(writes) { recording_.format = format; }

  /// Adds a request that has no headers or body, or counts it as skipped.
  void add(const Logged& logged);
  /// The same for one that has them. False if it was skipped.
  bool add(const Logged& logged, Message message);

  void skip(std::uint64_t number, std::string_view reason);
  void note_altered(std::uint64_t number, std::string_view reason);

  /// Throws Refusal if there is no request.
  Recording finish() &&;

 private:
  /// The request that was added, which still lacks its message, or null.
  Request* admit(const Logged& logged);

  Writes writes_;
  Recording recording_;
  std::map<std::string, std::uint32_t, std::less<>> bare_messages_;  ///< By method.
};

inline constexpr std::string_view without_body = "sent without a body, since the file has none";

}  // namespace tandem::replay
