#pragma once

#include <memory>
#include <span>

#include "remote.hpp"

namespace tandem::runner {

/// Where one server is about to start: here, or on another host.
class Site {
 public:
  /// Connects if need be. Throws TrialEnded.
  Site(const spec::Hosts& hosts, const spec::Host& host, const Log& log);

  /// Absent here.
  Remote* remote() const { return remote_.get(); }
  /// For the Server, after which nothing else may be asked.
  std::unique_ptr<Remote> hand_over() { return std::move(remote_); }

  /// At which the server is reached.
  const std::string& address() const { return address_; }
  /// The path at which the server finds this machine's text file.
  std::string path_of(const std::filesystem::path& file) const;
  /// A command's arm with `{host}` filled in, and with a URL unless it is for the loopback.
  spec::Arm settled(spec::Arm arm) const;
  /// `environment`, and on another host the arm's `${NAME}`s too.
  std::vector<std::string> environment_of(const spec::Arm& arm,
                                          std::vector<std::string> environment) const;

 private:
  std::unique_ptr<Remote> remote_;
  std::string address_;
};

/// `url` with another host.
std::string url_at(const std::string& url, const std::string& address);

/// Skips, by TrialEnded, an arm on another host that needs what only this machine can reach.
void require_means_on_host(const spec::Point& point, const spec::Arm& arm);

/// Makes sure that each other host answers and has what it needs, and fills in `Host::cpus`.
/// Throws UsageError.
void reach_hosts(std::span<spec::Scenario> scenarios);

}  // namespace tandem::runner
