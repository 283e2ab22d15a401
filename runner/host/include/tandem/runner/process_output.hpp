#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "tandem/process/child.hpp"
#include "tandem/spec/redactor.hpp"

namespace tandem::runner {

/// A message, made fit to save and to show: no secrets, control codes or broken UTF-8. Its figures
/// stay whole.
std::string presentable(std::string_view text, const spec::Redactor& redactor);

/// Where one start of a server is logged.
struct Log {
  std::filesystem::path file;
  std::string heading;
  const spec::Redactor& redactor;
};

/// Reads what a server prints, on a thread of its own, and adds it to a log.
class ProcessOutput {
 public:
  struct Line {
    std::string text;
    std::chrono::steady_clock::time_point at;
  };

  /// Sees each line first and may shorten it. Returns whether it has taken all of it.
  using Filter = std::function<bool(std::string&)>;

  /// `child` must outlive this. `prefix` is as for `expect`.
  ProcessOutput(process::Child& child, const Log& log, std::optional<std::string> prefix,
                Filter filter = {});

  /// Keeps the next line that starts with `prefix` out of the log, for `take`.
  void expect(std::string prefix);
  /// What followed the prefix.
  std::optional<Line> take(process::Duration patience);

  /// The last few lines, each after a line end. It gives a dying server a moment to finish.
  std::string tail();

 private:
  void pump(const std::stop_token& stop);
  void keep(std::string line);

  process::Child& child_;
  const spec::Redactor& redactor_;
  std::ofstream log_;
  std::size_t logged_bytes_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<std::string> prefix_;
  std::optional<Line> expected_;
  std::deque<std::string> last_lines_;
  bool ended_ = false;
  Filter filter_;
  std::jthread thread_;
};

}  // namespace tandem::runner
