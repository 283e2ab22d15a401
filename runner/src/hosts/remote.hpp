#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "../trials/output.hpp"
#include "readings.hpp"
#include "tandem/runner/trial.hpp"
#include "tandem/spec/scenario.hpp"

namespace tandem::runner {

/// `text` as one word of a POSIX shell.
std::string shell_word(std::string_view text);

/// A shell on another host, through ssh, that runs one program. All that it is told goes through
/// its standard input, so no process list shows it. The program, all that it starts and the files
/// made for it end with this object or this process, however the process ends.
class Remote {
 public:
  /// Throws TrialEnded with what ssh said.
  Remote(const spec::Hosts& hosts, const spec::Host& host, const Log& log);
  Remote(const Remote&) = delete;
  Remote& operator=(const Remote&) = delete;
  ~Remote();

  const HostUse& host() const { return host_; }
  const std::string& address() const { return address_; }
  std::uint16_t free_port() const { return port_; }
  const std::filesystem::path& server_program() const { return server_program_; }
  /// The program's, and ssh's own.
  ServerOutput& output() { return output_; }

  bool can_run(const std::filesystem::path& program);
  /// Copies a text file to a private folder there, and returns its path.
  std::string copy(const std::filesystem::path& file);
  /// Returns the path at which the program can read `text`. The file loses its name before it is
  /// written, so it is not left behind however the shell ends. There is one at a time.
  std::string pass_unnamed(std::string_view text);
  /// Returns the folder that holds them.
  std::string generate(const std::vector<spec::GeneratedFile>& files);

  /// Heeds the arguments and the environment. At the end the program has `grace` after SIGTERM.
  void start(const process::Launch& launch, std::chrono::seconds grace);
  void ask_for_counters() { send("signal USR1"); }
  /// As Server's.
  std::optional<std::string> ending(process::Duration patience);
  /// Whether the connection has failed, so that nothing is known of the program.
  bool is_lost() { return stalled_ || ssh_.wait({}).has_value(); }

  void open_window();
  /// Nothing where the connection is lost.
  std::optional<process::Usage> close_window();

 private:
  void send(const std::string& command);
  /// Sends a command, and returns the rest of the answer that starts with `word`.
  std::optional<std::string> ask(const std::string& command, const std::string& word,
                                 process::Duration patience = std::chrono::seconds(30));
  std::optional<std::string> await(const std::string& word, process::Duration patience);
  bool take_answer(std::string& line);
  void keep_in_touch(const std::stop_token& stop);

  HostUse host_;
  std::string address_;
  std::uint16_t port_ = 0;
  double ticks_per_second_ = 0;
  std::filesystem::path server_program_;
  std::string working_folder_;
  std::string private_folder_;
  std::string mark_;
  bool stalled_ = false;

  std::mutex sending_;
  bool looking_ = false;  ///< Under `sending_`.
  std::mutex mutex_;      ///< For the three below.
  std::map<std::string, std::string> answers_;
  HostReading reading_;
  std::optional<HostWindow> window_;
  std::condition_variable answered_;

  process::Child ssh_;
  ServerOutput output_;
  std::jthread pulse_;
};

}  // namespace tandem::runner
