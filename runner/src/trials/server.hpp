#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "../hosts/remote.hpp"
#include "output.hpp"
#include "tandem/net/address.hpp"
#include "tandem/runner/trial.hpp"

namespace tandem::runner {

/// Ends a trial without figures. The message is the outcome's reason.
struct TrialEnded : std::runtime_error {
  TrialEnded(Status how, const std::string& reason) : std::runtime_error(reason), status(how) {}
  Status status;
};

/// The tandem-server beside this program.
std::filesystem::path server_program();

bool is_listened_on(const net::Url& url);

/// What a trial loads: a built-in model, a user's command, or a URL with no process of ours.
/// Given a `remote`, the process runs there.
class Server {
 public:
  /// Starts tandem-server with these arguments, and waits until it listens. Throws TrialEnded.
  Server(const std::vector<std::string>& arguments, const std::vector<int>& cpus, const Log& log,
         const std::vector<std::string>& environment = {}, std::unique_ptr<Remote> remote = {});
  /// Starts the arm's command on a free port or that of its URL, and returns at once.
  /// Throws TrialEnded.
  Server(const spec::Arm& arm, const std::filesystem::path& folder, const std::vector<int>& cpus,
         const Log& log, std::vector<std::string> environment = {},
         std::unique_ptr<Remote> remote = {});
  explicit Server(std::string url) : url_(std::move(url)) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  const std::string& url() const { return url_; }
  bool built_in() const { return built_in_; }
  /// Absent for a URL and on another host.
  std::optional<pid_t> keeper() const;
  Remote* remote() const { return remote_.get(); }
  /// Puts `address` into the URL, for a server that may listen on another or on all.
  void reach_at(const std::string& address);

  /// How it ended, if it has. A command that leaves a daemon behind and succeeds has not ended.
  std::optional<std::string> ending(process::Duration patience = {});
  /// `reason`, and below it the end of the log.
  TrialEnded failure(const std::string& reason);

  /// For a built-in model that has something to remove at its end.
  void allow_to_finish() { grace_ = std::chrono::seconds(15); }
  /// Sends SIGKILL to a process of ours.
  void kill();

  /// Has a built-in model print its counters, even while it is saturated.
  void ask_for_counters();
  std::optional<ServerOutput::Line> take_counters();

 private:
  void start(const process::Launch& launch, const Log& log, std::optional<std::string> prefix);

  std::string url_;
  bool built_in_ = false;
  process::Duration grace_{};
  std::optional<process::Child> child_;
  std::optional<ServerOutput> own_output_;
  std::unique_ptr<Remote> remote_;
  ServerOutput* output_ = nullptr;
};

}  // namespace tandem::runner
