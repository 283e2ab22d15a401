#pragma once

#include "tandem/results/server_stats.hpp"
#include "tandem/runner/host.hpp"

namespace tandem::runner {

/// What a trial loads: a built-in model, a user's command, or a URL with no process of ours.
class Server {
 public:
  /// A reading of a built-in model's counters, and when it came.
  using Stats = ProcessOutput::Line;

  /// Starts tandem-server with the arguments of `launch`, and waits until it listens.
  Server(std::unique_ptr<Host> host, process::Launch launch, std::chrono::seconds grace = {});
  /// Starts the arm's command as `launch` says, on a free port or that of its URL, and returns at
  /// once.
  Server(std::unique_ptr<Host> host, process::Launch launch, const spec::Arm& arm);
  explicit Server(std::string url) : url_(std::move(url)) {}

  const std::string& url() const { return url_; }
  bool built_in() const { return built_in_; }
  /// Null for a URL.
  Host* host() const { return host_.get(); }
  /// Puts the host's address into the URL, for a server that may listen on another or on all.
  void reach_at_host();

  std::optional<std::string> ending(process::Duration patience = {});
  /// `reason`, and below it the end of the log.
  TrialEnded failure(const std::string& reason);

  /// Has a built-in model print its counters, even while it is saturated.
  void ask_for_stats();
  std::optional<Stats> take_stats();

 private:
  std::unique_ptr<Host> host_;
  std::string url_;
  bool built_in_ = false;
};

/// Absent unless both readings are there.
std::optional<ServerCounters> counters_between(const std::optional<Server::Stats>& first,
                                               const std::optional<Server::Stats>& last);

}  // namespace tandem::runner
