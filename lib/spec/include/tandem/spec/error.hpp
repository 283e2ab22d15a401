#pragma once

#include <stdexcept>

namespace tandem::spec {

/// The job cannot start: bad usage, a bad file or a limit. The message names the cause in words
/// meant for the user, and the program exits with `exit_status::cannot_start`.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace exit_status {
inline constexpr int done = 0;
inline constexpr int failed = 1;
inline constexpr int cannot_start = 2;
inline constexpr int undecided = 3;
inline constexpr int interrupted = 130;
}  // namespace exit_status

}  // namespace tandem::spec
