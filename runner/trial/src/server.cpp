#include "tandem/runner/server.hpp"

#include <fmt/format.h>
#include <sysexits.h>

#include <boost/algorithm/string/replace.hpp>

#include "tandem/net/address.hpp"

namespace tandem::runner {
namespace {

constexpr std::chrono::seconds patience_for_start(30);
constexpr std::chrono::seconds patience_for_stats(3);
/// A command may have a container or a daemon to stop.
constexpr std::chrono::seconds grace_for_command(5);

std::string url_at(bool tls, const std::string& address, std::uint16_t port) {
  const bool is_ipv6 = address.find(':') != std::string::npos;
  return fmt::format("http{}://{}:{}", tls ? "s" : "", is_ipv6 ? '[' + address + ']' : address,
                     port);
}

}  // namespace

Server::Server(std::unique_ptr<Host> host, process::Launch launch, std::chrono::seconds grace)
    : host_(std::move(host)), built_in_(true) {
  launch.arguments.insert(launch.arguments.begin(), {host_->server_program(), "--port", "0"});
  host_->start(launch, "listening on ", grace);
  if (const auto line = host_->output().take(patience_for_start)) {
    url_ = line->text;
    return;
  }
  const std::string how = ending(std::chrono::seconds(1)).value_or("never listened");
  if (how != process::Exit{EX_UNAVAILABLE}.describe()) throw failure("did not start: it " + how);
  const std::string tail = host_->output().tail();
  const std::string last_line = tail.substr(tail.rfind('\n') + 1);
  throw TrialEnded(Status::skipped, boost::replace_first_copy(last_line, "tandem-server: ", ""));
}

Server::Server(std::unique_ptr<Host> host, process::Launch launch, const spec::Arm& arm)
    : host_(std::move(host)),
      url_(arm.url.empty() ? url_at(arm.tls, host_->address(), host_->free_port()) : arm.url) {
  const net::Url url = net::parse_url(url_);
  // Whatever listens there would be loaded and timed in the command's place.
  if (is_listened_on(url.host, url.port)) {
    throw TrialEnded(Status::spoiled, "something already listens at " + url.authority);
  }
  std::string command = boost::replace_all_copy(arm.command, "{host}", host_->address());
  boost::replace_all(command, "{port}", std::to_string(url.port));
  launch.arguments = {"/bin/sh", "-c", command};
  launch.environment.push_back(fmt::format("PORT={}", url.port));
  host_->start(launch, std::nullopt, grace_for_command);
}

void Server::reach_at_host() {
  url_ = url_at(url_.starts_with("https"), host_->address(), net::parse_url(url_).port);
}

std::optional<std::string> Server::ending(process::Duration patience) {
  return host_ ? host_->ending(patience) : std::nullopt;
}

TrialEnded Server::failure(const std::string& reason) {
  if (!host_) return {Status::failed, reason};
  const std::string tail = host_->output().tail();
  if (!host_->is_lost()) return {Status::failed, reason + tail};
  return {Status::spoiled,
          fmt::format("the connection to {} was lost{}", host_->remote()->name, tail)};
}

void Server::ask_for_stats() {
  if (!built_in_) return;
  host_->output().expect("stats ");
  host_->signal(Host::Signal::usr1);
}

std::optional<Server::Stats> Server::take_stats() {
  return built_in_ ? host_->output().take(patience_for_stats) : std::nullopt;
}

std::optional<ServerCounters> counters_between(const std::optional<Server::Stats>& first,
                                               const std::optional<Server::Stats>& last) {
  if (!first || !last) return std::nullopt;
  return results::counters_between(server_stats_from_json(first->text),
                                   server_stats_from_json(last->text),
                                   std::chrono::duration<double>(last->at - first->at).count());
}

}  // namespace tandem::runner
