#include "server.hpp"

#include <fmt/format.h>
#include <sysexits.h>

#include <boost/algorithm/string/replace.hpp>
#include <csignal>

#include "../hosts/site.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/process/installation.hpp"

namespace tandem::runner {
namespace {

constexpr std::chrono::seconds patience_for_start(30);
constexpr std::chrono::seconds patience_for_counters(3);
constexpr std::chrono::seconds grace_for_command(5);

}  // namespace

bool is_listened_on(const net::Url& url) {
  try {
    net::connect_to(net::resolve(url.host, url.port), std::chrono::seconds(1));
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

std::filesystem::path server_program() { return process::sibling_program("tandem-server"); }

Server::Server(const std::vector<std::string>& arguments, const std::vector<int>& cpus,
               const Log& log, const std::vector<std::string>& environment,
               std::unique_ptr<Remote> remote)
    : built_in_(true), remote_(std::move(remote)) {
  process::Launch launch{
      .arguments = {remote_ ? remote_->server_program() : server_program(), "--port", "0"},
      .environment = environment,
      .cpus = cpus};
  launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
  start(launch, log, "listening on ");
  if (const auto line = output_->take(patience_for_start)) {
    url_ = line->text;
    return;
  }
  const std::string how = ending(std::chrono::seconds(1)).value_or("never listened");
  const std::string tail = output_->tail();
  if (child_) child_->stop({});
  if (how == process::Exit{EX_UNAVAILABLE}.describe()) {
    const std::string last_line = tail.substr(tail.rfind('\n') + 1);
    throw TrialEnded(Status::skipped, boost::replace_first_copy(last_line, "tandem-server: ", ""));
  }
  throw failure("did not start: it " + how);
}

Server::Server(const spec::Arm& arm, const std::filesystem::path& folder,
               const std::vector<int>& cpus, const Log& log, std::vector<std::string> environment,
               std::unique_ptr<Remote> remote)
    : remote_(std::move(remote)) {
  url_ = arm.url.empty()
             ? fmt::format("{}://127.0.0.1:{}", arm.tls ? "https" : "http", net::free_port())
             : arm.url;
  const net::Url url = net::parse_url(url_);
  // Whatever listens there would be loaded and timed in the command's place.
  if (is_listened_on(url)) {
    throw TrialEnded(Status::spoiled, "something already listens at " + url.authority);
  }
  const std::string port = std::to_string(url.port);
  environment.push_back("PORT=" + port);
  start({.arguments = {"/bin/sh", "-c", boost::replace_all_copy(arm.command, "{port}", port)},
         .environment = std::move(environment),
         .directory = folder,
         .cpus = cpus},
        log, std::nullopt);
}

// A command may have a container or a daemon to stop.
Server::~Server() {
  if (child_) child_->stop(built_in_ ? grace_ : grace_for_command);
}

void Server::start(const process::Launch& launch, const Log& log,
                   std::optional<std::string> prefix) {
  if (remote_) {
    output_ = &remote_->output();
    if (prefix) output_->expect(*prefix);
    return remote_->start(launch, built_in_ ? std::chrono::seconds(0) : grace_for_command);
  }
  try {
    child_.emplace(launch);
  } catch (const std::system_error& error) {
    throw TrialEnded(Status::spoiled, error.what());
  }
  output_ = &own_output_.emplace(*child_, log, std::move(prefix));
}

void Server::reach_at(const std::string& address) { url_ = url_at(url_, address); }

std::optional<pid_t> Server::keeper() const {
  return child_ ? std::optional(child_->keeper()) : std::nullopt;
}

std::optional<std::string> Server::ending(process::Duration patience) {
  if (remote_) return remote_->ending(patience);
  const std::optional<process::Exit> exit = child_ ? child_->wait(patience) : std::nullopt;
  if (!exit || (exit->succeeded() && !child_->wait_for_tree(patience))) return std::nullopt;
  return exit->describe();
}

TrialEnded Server::failure(const std::string& reason) {
  if (remote_ && remote_->is_lost()) {
    return {Status::spoiled,
            fmt::format("the connection to {} was lost{}", remote_->host().name, output_->tail())};
  }
  return {Status::failed, reason + (output_ ? output_->tail() : "")};
}

void Server::kill() { child_->signal(SIGKILL); }

void Server::ask_for_counters() {
  if (!built_in_) return;
  output_->expect("stats ");
  if (remote_) return remote_->ask_for_counters();
  child_->signal(SIGUSR1);
}

std::optional<ServerOutput::Line> Server::take_counters() {
  return built_in_ ? output_->take(patience_for_counters) : std::nullopt;
}

}  // namespace tandem::runner
