#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/process/child.hpp"

// The ranks are reached through the launcher's own streams, a line at a time. Each reads all that
// is written to it, and answers with `tandem-rank NUMBER WORD TEXT`.
//
//   to the ranks                 from each
//                                hello SIZE CPUS BUILD HOST
//   time                         time NOW
//   more PART, ..., load         ready
//   start WHEN WHEN ...          progress OK ERRORS, ..., done
//   stop, quit
//   report NUMBER                more PART, ..., report      (that one alone)
//                                error TEXT                  (at any time)
namespace tandem::load {

inline constexpr std::string_view rank_prefix = "tandem-rank ";
/// Launchers and terminals pass a line of this length on in one piece.
inline constexpr std::size_t longest_part = 2000;

/// Nanoseconds since 1970, by this host's clock.
inline std::chrono::nanoseconds wall_time() {
  return std::chrono::system_clock::now().time_since_epoch();
}

struct RankLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The words of `launcher`, then what mpirun or srun must be told, then the rank's own command.
/// Throws UsageError for any other launcher.
std::vector<std::string> launch_command(const std::string& launcher, const std::string& program);

/// A running mpirun or srun. It ends with this object or this process, and the ranks with it.
class Launcher {
 public:
  struct Message {
    std::size_t rank = 0;
    std::string word;
    std::string text;
  };

  Launcher(const std::string& launcher, const std::vector<int>& cpus);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  void tell(const std::string& line);
  /// Nothing after `patience`. Throws RankLost once the launcher has ended or a rank has failed.
  std::optional<Message> listen(process::Duration patience);
  /// What the launcher itself has said, for a message.
  std::string remarks() const;

 private:
  process::Child child_;
  std::vector<std::string> remarks_;
};

}  // namespace tandem::load
