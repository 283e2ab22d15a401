#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "tandem/process/remote_meter.hpp"
#include "tandem/runner/host.hpp"

namespace tandem::runner {

/// A shell on another host. All that it is told goes through its standard input, so no process list
/// shows it.
class SshHost final : public Host {
 public:
  /// Throws TrialEnded with what ssh said.
  SshHost(const spec::Hosts& hosts, const spec::Host& host, const Log& log);
  ~SshHost() override;

  std::string address() const override { return address_; }
  std::optional<HostUse> remote() const override { return host_; }
  std::uint16_t free_port() override { return port_; }
  std::filesystem::path server_program() const override { return server_program_; }
  bool can_run_server();

  std::string copy(const std::filesystem::path& text_file) override;
  std::string pass_unnamed(std::string_view text) override;
  std::string generate(const std::vector<spec::GeneratedFile>& files,
                       std::optional<TemporaryFolder>& kept) override;
  void start(const process::Launch& launch, const std::optional<std::string>& prefix,
             std::chrono::seconds grace) override;

  /// With ssh's own.
  ProcessOutput& output() override { return output_; }
  void signal(Signal which) override {
    send(which == Signal::kill ? "signal KILL" : "signal USR1");
  }
  std::optional<std::string> ending(process::Duration patience) override;
  void set_paused(bool paused) override { send(paused ? "signal_all STOP" : "signal_all CONT"); }
  double compiling_seconds() override { return 0; }
  bool is_lost() override { return stalled_ || ssh_.wait({}).has_value(); }
  void open_window(process::Meter::Switches switches) override;
  std::optional<process::Usage> close_window() override;

 private:
  void send(const std::string& command);
  /// Sends a command, and returns the rest of the answer that starts with `word`.
  std::optional<std::string> ask(const std::string& command, const std::string& word,
                                 process::Duration patience = std::chrono::seconds(30));
  std::optional<std::string> await(const std::string& word, process::Duration patience);
  void stop_looking();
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
  std::mutex mutex_;      ///< For the two below.
  std::map<std::string, std::string> answers_;
  std::optional<process::RemoteMeter> meter_;
  std::condition_variable answered_;

  process::Child ssh_;
  ProcessOutput output_;
  std::jthread heartbeat_;
};

}  // namespace tandem::runner
