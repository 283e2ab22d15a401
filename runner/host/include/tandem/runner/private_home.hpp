#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tandem/runner/temporary_folder.hpp"

namespace tandem::runner {

/// The temporary folder of a private database or broker. It is removed with the object or, if this
/// process is killed, a moment later. Under root, the folder and the programs that are launched in
/// it belong to `account`, or to nobody where there is no such account.
class PrivateHome {
 public:
  explicit PrivateHome(const std::string& account);

  const std::filesystem::path& path() const { return folder_.path(); }
  /// Makes a file that the account owns, and returns its path.
  std::filesystem::path write(const std::string& name, std::string_view text) const;
  /// Runs in this folder, which is also its HOME.
  process::Launch launch(std::vector<std::string> arguments, const std::vector<int>& cpus) const;

 private:
  void hand_over(const std::filesystem::path& path) const;

  std::optional<process::User> user_;
  TemporaryFolder folder_;
};

/// 32 hexadecimal digits that cannot be guessed, since every local user can reach loopback.
std::string random_token();

}  // namespace tandem::runner
