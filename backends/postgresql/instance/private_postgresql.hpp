#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tandem/runner/private_home.hpp"
#include "tandem/runner/process_output.hpp"

namespace tandem::runner {

/// A PostgreSQL server of Tandem's own: on loopback, behind a random password, and gone with this
/// object. Failures throw std::runtime_error, with the end of its log.
class PrivatePostgresql {
 public:
  /// The folder of `initdb` and `postgres`, if they are installed.
  static std::optional<std::filesystem::path> find_programs();

  /// Waits until it accepts connections. Without a file, the log is kept in its own folder.
  PrivatePostgresql(std::filesystem::path programs, std::vector<int> cpus, Log log);

  /// As for process::Launch: TANDEM_DATABASE, and libpq's variables in place of the user's. The
  /// password is in a file that they name.
  std::vector<std::string> environment() const;
  pid_t keeper() const { return child_->keeper(); }
  bool is_running() { return child_ && !child_->wait({}); }
  /// Ends every session, shuts down, and starts again on the same port.
  void restart();

 private:
  process::Launch launch_of(std::vector<std::string> arguments, const std::vector<int>& cpus) const;
  void initialise();
  void start();

  std::filesystem::path programs_;
  std::vector<int> cpus_;
  Log log_;
  PrivateHome home_{"postgres"};
  std::string port_;
  std::optional<process::Child> child_;
  std::optional<ProcessOutput> output_;
};

}  // namespace tandem::runner
