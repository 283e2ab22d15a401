#include "keeper.hpp"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "procfs.hpp"

namespace tandem::process::keeper {
namespace {

constexpr int channel_slot = 3;

void report(Report value) { ::send(channel_slot, &value, sizeof value, MSG_NOSIGNAL); }

void keep_only(int channel, int output, int input) {
  // Any may sit in one of the slots that are about to be filled.
  channel = ::fcntl(channel, F_DUPFD, channel_slot + 1);
  output = ::fcntl(output, F_DUPFD, channel_slot + 1);
  ::dup2(input, STDIN_FILENO);
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  ::dup3(channel, channel_slot, O_CLOEXEC);
  ::closefrom(channel_slot + 1);
}

void take_own_name() {
  constexpr std::string_view name = "keeper";
  ::prctl(PR_SET_NAME, name.begin());
  // The kernel shows the memory of the arguments as the command line.
  const std::string shown = procfs::read(::getpid(), "cmdline");
  if (!std::equal(shown.begin(), shown.end(), program_invocation_name)) return;
  std::fill_n(program_invocation_name, shown.size(), '\0');
  if (shown.size() > name.size()) name.copy(program_invocation_name, name.size());
}

void restore_default_signals() {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

bool switch_to(const User& user) {
  return ::setgroups(0, nullptr) == 0 && ::setgid(user.gid) == 0 && ::setuid(user.uid) == 0;
}

/// Other keepers' programs may still be writing there, for a moment.
void remove_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  for (int attempt = 0; attempt < 20 && exists(folder, ignored); ++attempt) {
    ::poll(nullptr, 0, 300);
    remove_all(folder, ignored);
  }
}

/// Returns only on failure, with the cause in errno.
void execute(Launch launch) {
  if (launch.user && !switch_to(*launch.user)) return;  // First, as it clears the death signal.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::setpgid(0, 0);
  restore_default_signals();
  if (!launch.cpus.empty()) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (const int cpu : launch.cpus) CPU_SET(cpu, &cpus);
    if (::sched_setaffinity(0, sizeof cpus, &cpus) != 0) return;
  }
  if (!launch.directory.empty() && ::chdir(launch.directory.c_str()) != 0) return;
  for (std::string& variable : launch.environment) ::putenv(variable.data());
  std::vector<char*> arguments;
  arguments.reserve(launch.arguments.size() + 1);
  for (std::string& argument : launch.arguments) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  ::execvp(arguments.front(), arguments.data());
}

pid_t start_program(const Launch& launch) {
  std::array<int, 2> failure{};  // Closed unwritten by an exec that succeeds.
  const pid_t program = ::pipe2(failure.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (program == 0) {
    execute(launch);
    const int cause = errno;
    ::_exit(::write(failure[1], &cause, sizeof cause) > 0 ? 127 : 126);
  }
  int cause = errno;
  if (program > 0) {
    ::close(failure[1]);
    if (::read(failure[0], &cause, sizeof cause) <= 0) cause = 0;
    ::close(failure[0]);
  }
  report(cause);
  return program;
}

class Keeper {
 public:
  explicit Keeper(pid_t program) : program_(program) {}

  /// Returns when the tree has ended, the channel has closed or the keeper is told to end.
  void serve() {
    sigset_t watched;
    ::sigemptyset(&watched);
    for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) ::sigaddset(&watched, number);
    const int signals = ::signalfd(-1, &watched, 0);
    std::array<pollfd, 2> events = {{{channel_slot, POLLIN, 0}, {signals, POLLIN, 0}}};
    while (reap()) {
      if (::poll(events.data(), events.size(), -1) < 0) continue;
      if (events[0].revents != 0 && !obey()) return;
      signalfd_siginfo info{};
      if (events[1].revents != 0 && ::read(signals, &info, sizeof info) > 0 &&
          info.ssi_signo != SIGCHLD) {
        return;
      }
    }
  }

  void let_program_end(int signal) {
    if (program_ > 0) ::kill(program_, signal);
    for (int waited_ms = 0; waited_ms < 3000 && reap() && program_ > 0; waited_ms += 2) {
      ::poll(nullptr, 0, 2);
    }
  }

  /// Goes round again for whatever was forked while the list was being read.
  void kill_everything() {
    while (reap()) {
      signal_tree(SIGKILL);
      ::poll(nullptr, 0, 2);
    }
  }

 private:
  /// Whether any child is left.
  bool reap() {
    for (;;) {
      int status = 0;
      const pid_t ended = ::waitpid(-1, &status, WNOHANG);
      if (ended <= 0) return ended == 0;
      if (ended != program_) continue;
      program_ = 0;
      report(status);
    }
  }

  bool obey() {
    Command order;
    if (::recv(channel_slot, &order, sizeof order, 0) <= 0) return false;
    if (order.whole_tree) {
      signal_tree(order.signal);
    } else if (program_ > 0) {
      ::kill(program_, order.signal);
    }
    return true;
  }

  static void signal_tree(int number) {
    for (const pid_t pid : procfs::Tree(::getpid()).descendants()) ::kill(pid, number);
  }

  pid_t program_;
};

}  // namespace

void become(const Launch& launch, int channel, int output, int input) {
  // Its own session and name keep it out of a kill that is meant for its parent's group or name.
  ::setsid();
  take_own_name();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
  keep_only(channel, output, launch.takes_input ? input : ::open("/dev/null", O_RDONLY));
  Keeper keeper(start_program(launch));
  ::close(STDIN_FILENO);
  ::close(STDOUT_FILENO);
  ::close(STDERR_FILENO);
  keeper.serve();
  if (launch.parting_signal != 0) keeper.let_program_end(launch.parting_signal);
  keeper.kill_everything();
  if (!launch.remove_at_end.empty()) remove_folder(launch.remove_at_end);
  ::_exit(0);
}

}  // namespace tandem::process::keeper
