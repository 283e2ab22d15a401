#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::process {

using Duration = std::chrono::nanoseconds;

struct User {
  uid_t uid = 0;
  gid_t gid = 0;
};

struct Launch {
  std::vector<std::string> arguments;  ///< The first is the program, looked up on PATH.
  /// On top of this process's own: `NAME=value` sets a variable, and `NAME` removes it.
  std::vector<std::string> environment;
  std::filesystem::path directory;  ///< Empty: this process's own.
  std::vector<int> cpus;            ///< Empty: wherever the calling thread may run.
  std::optional<User> user;         ///< Only root can name one.
  /// Where the tree is about to be killed, the program first gets this signal and three seconds.
  int parting_signal = 0;
  /// A folder that is removed once the tree has ended, even if this process has been killed.
  std::filesystem::path remove_at_end;
  bool takes_input = false;  ///< It reads what `Child::write` sends, rather than /dev/null.
};

struct Exit {
  int status = 0;  ///< Meaningful where `signal` is 0.
  int signal = 0;

  bool succeeded() const { return status == 0 && signal == 0; }
  /// `exited with status 3`, `was killed by signal 11 (Segmentation fault)`.
  std::string describe() const;
};

/// A running program and all that it starts, none of which outlives this object or this process,
/// however the process ends. The program reads /dev/null, writes both its streams to one pipe and
/// inherits no other descriptor. It has its own session, so a Ctrl-C does not reach it.
///
/// The pipe fills unless `read_line` is called. One thread may read while another does the rest.
class Child {
 public:
  /// Throws std::system_error, naming the program, when it cannot be started.
  explicit Child(const Launch& launch);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Kills whatever is left of the tree and waits until it is gone.
  ~Child();

  /// Everything that the program starts, daemons too, stays a descendant of this process.
  pid_t keeper() const;

  /// The next line without its end; a line over 64 KiB comes in parts. Nothing after `patience`,
  /// or once `output_ended()`.
  std::optional<std::string> read_line(Duration patience);
  bool output_ended() const;

  /// Needs `takes_input`. False where the program has gone, or has read nothing for ten seconds.
  bool write(std::string_view text);
  void close_input();

  /// Sends a signal to the program alone, unless it has ended.
  void signal(int number);
  /// Stops or continues the whole tree.
  void set_paused(bool paused);
  /// How the program itself ended, or nothing if it is still running after `patience`.
  std::optional<Exit> wait(Duration patience);
  /// Whether the program and all its descendants have ended, waiting up to `patience` for that.
  bool wait_for_tree(Duration patience);
  /// Sends SIGTERM to the whole tree, and SIGKILL to what is left after `grace`.
  void stop(Duration grace);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Finished {
  Exit exit;
  std::string output;
};

/// Runs a program to its end, killing it after `limit`. Throws as Child's constructor does.
Finished run(const Launch& launch, Duration limit);

/// Where PATH has this program.
std::optional<std::filesystem::path> find_program(std::string_view name);

}  // namespace tandem::process
