#pragma once

#include <memory>
#include <span>

#include "tandem/runner/process_output.hpp"
#include "tandem/runner/temporary_folder.hpp"
#include "tandem/runner/trial_ended.hpp"

namespace tandem::runner {

/// A machine, this one or another, for the life of one program there. The program, all that it
/// starts and the files made for it end with this object or this process, however the process ends.
/// Failures throw TrialEnded.
class Host {
 public:
  virtual ~Host() = default;

  /// At which the program is reached.
  virtual std::string address() const = 0;
  /// Absent for this machine.
  virtual std::optional<HostUse> remote() const = 0;
  virtual std::uint16_t free_port() = 0;
  virtual std::filesystem::path server_program() const = 0;

  // These return the path at which the program finds what it is given.
  virtual std::string copy(const std::filesystem::path& text_file) = 0;
  /// For secrets: the file has a name on no disk. There is one at a time.
  virtual std::string pass_unnamed(std::string_view text) = 0;
  /// This machine keeps them in `kept`, for the next program.
  virtual std::string generate(const std::vector<spec::GeneratedFile>& files,
                               std::optional<TemporaryFolder>& kept) = 0;

  /// `prefix` is as for ProcessOutput::expect. At the end the program has `grace` after SIGTERM.
  /// Another machine heeds only the arguments and the environment.
  virtual void start(const process::Launch& launch, const std::optional<std::string>& prefix,
                     std::chrono::seconds grace) = 0;

  // The rest needs a program.
  virtual ProcessOutput& output() = 0;
  enum class Signal { usr1, kill };
  virtual void signal(Signal which) = 0;
  /// Keeps the program and all that it has started off the CPUs, or lets them run again.
  virtual void set_paused(bool paused) = 0;
  /// See process::compiling_seconds. Another machine does not tell.
  virtual double compiling_seconds() = 0;
  /// How it ended, if it has. A program that leaves a daemon behind and succeeds has not ended.
  virtual std::optional<std::string> ending(process::Duration patience) = 0;
  /// Whether the connection has failed, so that nothing is known of the program.
  virtual bool is_lost() = 0;

  virtual void open_window(process::Meter::Switches switches) = 0;
  /// Nothing where the connection is lost.
  virtual std::optional<process::Usage> close_window() = 0;
};

std::unique_ptr<Host> open_host(const spec::Hosts& hosts, const spec::Host& host, const Log& log);

/// Makes sure that each other host answers and has what it needs, and fills in `spec::Host::cpus`.
/// Throws UsageError.
void reach_hosts(std::span<spec::Scenario> scenarios);

/// The tandem-server beside this program.
std::filesystem::path server_program();
bool is_listened_on(const std::string& host, std::uint16_t port);
/// `text` as one word of a POSIX shell.
std::string shell_word(std::string_view text);

}  // namespace tandem::runner
