#include "tandem/runner/private_home.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <random>

#include "tandem/net/descriptor.hpp"

namespace tandem::runner {
namespace {

std::optional<process::User> user_instead_of_root(const std::string& account) {
  if (::geteuid() != 0) return std::nullopt;
  const passwd* entry = ::getpwnam(account.c_str());
  if (entry == nullptr) entry = ::getpwnam("nobody");
  if (entry == nullptr) throw std::runtime_error("there is no account " + account + " to run as");
  return process::User{entry->pw_uid, entry->pw_gid};
}

}  // namespace

PrivateHome::PrivateHome(const std::string& account) : user_(user_instead_of_root(account)) {
  hand_over(path());
}

std::filesystem::path PrivateHome::write(const std::string& name, std::string_view text) const {
  std::filesystem::path file = folder_.write(name, text, text.size());
  hand_over(file);
  return file;
}

process::Launch PrivateHome::launch(std::vector<std::string> arguments,
                                    const std::vector<int>& cpus) const {
  return {.arguments = std::move(arguments),
          .environment = {"HOME=" + path().string()},
          .directory = path(),
          .cpus = cpus,
          .user = user_};
}

void PrivateHome::hand_over(const std::filesystem::path& path) const {
  if (user_) net::checked(::lchown(path.c_str(), user_->uid, user_->gid), "chown");
}

std::string random_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

}  // namespace tandem::runner
