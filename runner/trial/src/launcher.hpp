#pragma once

#include "tandem/runner/backend.hpp"
#include "tandem/tls/certificate.hpp"

namespace tandem::runner {

/// An arm's processes. The server is the first to go.
struct ArmProcesses {
  std::optional<Server> upstream;
  std::optional<Server> twin;
  std::optional<Server> server;
};

/// Starts the processes of the arms of one point.
class Launcher {
 public:
  Launcher(const Plan& plan, const spec::Scenario& scenario, std::size_t point,
           std::filesystem::path logs)
      : plan_(plan), scenario_(scenario), point_(scenario.points[point]), logs_(std::move(logs)) {}

  /// Throws TrialEnded.
  void start(const Slot& slot, const ServerSetup& setup, ArmProcesses& running);
  /// The throwaway one for the arms on this host that take one.
  const tls::CertificateFiles& certificate(const Host& host);
  Log log_for(const Slot& slot, const std::string& name) const;

 private:
  struct Certificate {
    explicit Certificate(const std::string& address)
        : files(tls::make_throwaway_certificate(folder.path(), {address})) {}

    TemporaryFolder folder;
    tls::CertificateFiles files;
  };

  void start_command(std::optional<Server>& server, process::Launch launch, const std::string& log);
  void start_model(std::optional<Server>& server, process::Launch launch, const std::string& log,
                   std::chrono::seconds grace);
  void start_upstream(std::optional<Server>& upstream);
  const spec::Arm& arm() const { return point_.arms[slot_.arm]; }

  const Plan& plan_;
  const spec::Scenario& scenario_;
  const spec::Point& point_;
  std::filesystem::path logs_;
  Slot slot_;  ///< The one that is being started.
  std::optional<TemporaryFolder> files_;
  std::map<std::string, Certificate> certificates_;
};

}  // namespace tandem::runner
