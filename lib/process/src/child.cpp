#include "tandem/process/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <sstream>
#include <system_error>

#include "keeper.hpp"
#include "tandem/net/descriptor.hpp"
#include "tandem/net/socket.hpp"

namespace tandem::process {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::size_t longest_line = std::size_t{64} << 10;

Clock::time_point deadline_after(Duration patience) {
  const auto now = Clock::now();
  return now + std::min(patience, Clock::time_point::max() - now);
}

bool readable_by(int descriptor, Clock::time_point deadline) {
  return net::wait_for(descriptor, POLLIN, deadline - Clock::now());
}

[[noreturn]] void fail_to_start(const Launch& launch, int cause) {
  throw std::system_error(cause, std::generic_category(),
                          fmt::format("cannot start {}", launch.arguments.at(0)));
}

}  // namespace

struct Child::State {
  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    channel.reset();
    while (keeper > 0 && ::waitpid(keeper, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  void order(keeper::Command order) const {
    ::send(channel.get(), &order, sizeof order, MSG_NOSIGNAL);
  }

  std::optional<keeper::Report> receive(Clock::time_point deadline) {
    while (!tree_ended && readable_by(channel.get(), deadline)) {
      keeper::Report report = 0;
      const ssize_t size = ::recv(channel.get(), &report, sizeof report, 0);
      if (size > 0) return report;
      // A keeper that ends with an order unread resets the channel, ahead of its last report.
      tree_ended = size == 0 || (errno != ECONNRESET && errno != EINTR);
    }
    return std::nullopt;
  }

  void await_exit(Clock::time_point deadline) {
    if (const auto status = receive(deadline)) {
      exit = WIFSIGNALED(*status) ? Exit{0, WTERMSIG(*status)} : Exit{WEXITSTATUS(*status), 0};
    } else if (tree_ended && !exit) {
      exit = Exit{0, SIGKILL};  // The keeper was killed, and the kernel passed that on.
    }
  }

  std::optional<std::string> take_line() {
    const std::size_t end = unread.find('\n');
    const bool whole = end <= longest_line;
    if (!whole && unread.size() < longest_line && (!pipe_ended || unread.empty())) {
      output_ended = pipe_ended;
      return std::nullopt;
    }
    std::string line = unread.substr(0, whole ? end : longest_line);
    unread.erase(0, line.size() + (whole ? 1 : 0));
    if (whole && line.ends_with('\r')) line.pop_back();
    return line;
  }

  pid_t keeper = 0;
  net::Descriptor channel;
  net::Descriptor output;
  net::Descriptor input;
  std::optional<Exit> exit;
  bool tree_ended = false;
  std::string unread;
  bool pipe_ended = false;
  std::atomic<bool> output_ended = false;
};

std::string Exit::describe() const {
  if (signal == 0) return fmt::format("exited with status {}", status);
  return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
}

Child::Child(const Launch& launch) : state_(std::make_unique<State>()) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_to_start(launch, errno);
  }
  state_->channel.reset(ends[0]);
  net::Descriptor channel(ends[1]);
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start(launch, errno);
  state_->output.reset(ends[0]);
  const net::Descriptor output(ends[1]);
  net::Descriptor input;
  if (launch.takes_input) {
    // A socket, since only that can be written to without the risk of a SIGPIPE.
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      fail_to_start(launch, errno);
    }
    state_->input.reset(ends[0]);
    input.reset(ends[1]);
    net::set_io_timeout(ends[0], SO_SNDTIMEO, std::chrono::seconds(10));
  }
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  state_->keeper = ::fork();
  if (state_->keeper == 0) keeper::become(launch, channel.get(), output.get(), input.get());
  const int fork_error = errno;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (state_->keeper < 0) fail_to_start(launch, fork_error);
  channel.reset();
  const int cause = state_->receive(Clock::time_point::max()).value_or(ECHILD);
  if (cause != 0) fail_to_start(launch, cause);
}

Child::~Child() = default;

pid_t Child::keeper() const { return state_->keeper; }

std::optional<std::string> Child::read_line(Duration patience) {
  const auto deadline = deadline_after(patience);
  for (;;) {
    if (auto line = state_->take_line()) return line;
    if (state_->pipe_ended || !readable_by(state_->output.get(), deadline)) return std::nullopt;
    std::array<char, 4096> buffer;
    const ssize_t size = ::read(state_->output.get(), buffer.data(), buffer.size());
    if (size > 0) state_->unread.append(buffer.data(), static_cast<std::size_t>(size));
    state_->pipe_ended = size == 0;
  }
}

bool Child::output_ended() const { return state_->output_ended; }

bool Child::write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t size = ::send(state_->input.get(), text.data(), text.size(), MSG_NOSIGNAL);
    if (size < 0 && errno != EINTR) {
      close_input();  // What came next would be joined to half a line.
      return false;
    }
    if (size > 0) text.remove_prefix(static_cast<std::size_t>(size));
  }
  return true;
}

void Child::close_input() { ::shutdown(state_->input.get(), SHUT_WR); }

void Child::signal(int number) { state_->order({number, false}); }

void Child::set_paused(bool paused) { state_->order({paused ? SIGSTOP : SIGCONT, true}); }

std::optional<Exit> Child::wait(Duration patience) {
  if (!state_->exit) state_->await_exit(deadline_after(patience));
  return state_->exit;
}

bool Child::wait_for_tree(Duration patience) {
  const auto deadline = deadline_after(patience);
  if (!state_->exit) state_->await_exit(deadline);
  state_->await_exit(deadline);
  return state_->tree_ended;
}

void Child::stop(Duration grace) {
  state_->order({SIGTERM, true});
  set_paused(false);
  while (!wait_for_tree(grace)) {
    state_->order({SIGKILL, true});
    grace = std::chrono::milliseconds(100);
  }
}

Finished run(const Launch& launch, Duration limit) {
  const auto deadline = deadline_after(limit);
  Child child(launch);
  std::string output;
  while (Clock::now() < deadline) {
    const auto line = child.read_line(deadline - Clock::now());
    if (!line) break;
    output += *line + '\n';
  }
  const Exit killed{0, SIGKILL};
  return {child.wait(deadline - Clock::now()).value_or(killed), std::move(output)};
}

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const char* variable = std::getenv("PATH");
  std::istringstream folders(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    auto candidate = std::filesystem::path(folder) / name;
    if (::access(candidate.c_str(), X_OK) == 0 && !is_directory(candidate)) return candidate;
  }
  return std::nullopt;
}

}  // namespace tandem::process
