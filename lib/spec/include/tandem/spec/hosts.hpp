#pragma once

#include <cstddef>
#include <string>

namespace tandem::spec {

/// Where a server runs.
struct Host {
  std::string ssh;  ///< A destination as ssh takes it. Empty: this machine.
  /// At which it listens and is reached. Empty: the one that ssh arrived at, or here the loopback.
  std::string address;
  std::size_t cpus = 0;  ///< Of another host, once the runner has asked it.
};

/// A scenario's `[hosts]`.
struct Hosts {
  Host upstream;
  std::string ssh_config;  ///< Empty: the user's own.
  std::string programs;    ///< The folder of tandem-server there. Empty: the same path as here.
  std::string folder;      ///< Where commands run there. Empty: the home folder.
};

}  // namespace tandem::spec
