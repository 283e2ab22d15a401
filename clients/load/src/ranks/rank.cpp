#include "tandem/load/rank.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <thread>
#include <utility>

#include "coordinator.hpp"
#include "launcher.hpp"
#include "report.hpp"
#include "tandem/net/limits.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::load {
namespace {

class RankProcess final : public Coordinator {
 public:
  explicit RankProcess(RankPlace place) : place_(place) {}

  [[noreturn]] void serve() {
    say("hello", fmt::format("{} {} {} {}", place_.ranks, net::allowed_cpus().size(), build_mark(),
                             host_name()));
    const Control control{.stop = &stopped_, .on_progress = [this](const Progress& progress) {
                            say("progress", fmt::format("{} {}", progress.ok, progress.errors));
                            while (obey_next(Duration::zero())) {
                            }
                          }};
    for (;;) {
      await("load");
      const RankLoad whole = decode_load(std::exchange(parts_, {}));
      run_coordinated(part_for_rank(whole.spec, place_.rank, place_.ranks), control, *this);
    }
  }

  void say(std::string_view word, std::string_view text = "") const {
    fmt::print("{}{} {} {}\n", rank_prefix, place_.rank, word, text);
    std::fflush(stdout);
  }

  std::chrono::steady_clock::time_point await_start() override {
    say("ready");
    std::istringstream moments(await("start"));
    Duration::rep moment = 0;
    for (std::size_t rank = 0; rank <= place_.rank; ++rank) moments >> moment;
    const Duration wait = Duration(moment) - wall_time();
    report_.late = std::max(-wait, Duration::zero());
    const auto origin = std::chrono::steady_clock::now() + wait;
    std::this_thread::sleep_until(origin - std::chrono::milliseconds(2));
    return origin;
  }

  void keep(const Timeline::Slice& slice) override {
    report_.slices.push_back({slice.ok, slice.errors, slice.latency.pack()});
  }

  // Launchers mix the long outputs of ranks, so each waits for its turn.
  void finish(const Result& result, const Diagnostics& diagnostics) override {
    report_.result = result;
    report_.diagnostics = diagnostics;
    const std::string text = encode(std::exchange(report_, {}));
    say("done");
    while (await("report") != std::to_string(place_.rank)) {
    }
    for (std::size_t at = 0; at < text.size(); at += longest_part) {
      say("more", std::string_view(text).substr(at, longest_part));
    }
    say("report");
  }

 private:
  /// Returns what follows `word` in the next line that starts with it.
  std::string await(std::string_view word) {
    while (!obey_next(std::chrono::minutes(1)) || word_ != word) {
    }
    return text_;
  }

  /// Whether a line came. With nobody left to report to, the load must end at once.
  bool obey_next(Duration patience) {
    std::size_t end = 0;
    while ((end = unread_.find('\n')) == std::string::npos) {
      if (!net::wait_for(STDIN_FILENO, POLLIN, patience)) return false;
      std::array<char, 4096> buffer;
      const ssize_t size = ::read(STDIN_FILENO, buffer.data(), buffer.size());
      if (size <= 0) std::_Exit(spec::exit_status::failed);
      unread_.append(buffer.data(), static_cast<std::size_t>(size));
    }
    const std::size_t space = std::min(unread_.find(' '), end);
    word_ = unread_.substr(0, space);
    text_ = space < end ? unread_.substr(space + 1, end - space - 1) : "";
    unread_.erase(0, end + 1);
    if (word_ == "time") say("time", std::to_string(wall_time().count()));
    if (word_ == "more") parts_ += text_;
    if (word_ == "stop") stopped_ = true;
    if (word_ == "quit") std::_Exit(spec::exit_status::done);
    return true;
  }

  RankPlace place_;
  std::string unread_;
  std::string word_;
  std::string text_;
  std::string parts_;
  std::atomic<bool> stopped_ = false;
  RankReport report_;
};

}  // namespace

std::optional<RankPlace> rank_in_environment() {
  // Open MPI's come first, since mpirun may itself run inside a Slurm job.
  for (const auto& [rank, ranks] : {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
                                    std::pair("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")}) {
    const char* number = std::getenv(rank);
    const char* count = std::getenv(ranks);
    if (number && count) return RankPlace{spec::parse_count(number), spec::parse_count(count)};
  }
  return std::nullopt;
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

int serve_as_rank(RankPlace place) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  RankProcess process(place);
  try {
    process.serve();
  } catch (const std::exception& error) {
    process.say("error", error.what());
  }
  return spec::exit_status::cannot_start;
}

}  // namespace tandem::load
