#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "../capacity.hpp"
#include "../schedule.hpp"
#include "../transport.hpp"
#include "coordinator.hpp"
#include "launcher.hpp"
#include "report.hpp"
#include "tandem/load/rank.hpp"
#include "tandem/net/address.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::load {
namespace {

using Instant = std::chrono::steady_clock::time_point;

constexpr std::chrono::seconds patience_for_launch(60);
/// A rank at work speaks ten times a second.
constexpr std::chrono::seconds patience_for_rank(10);
constexpr std::chrono::milliseconds leader_tick(100);
constexpr int clock_readings = 8;

struct StoppedBeforeLoad {};

/// Starts the ranks, and has them make one load after another. It makes none itself.
class Leader {
 public:
  Leader(const spec::LoadSpec& spec, const Control& control)
      : control_(control), launcher_(spec.launcher, control.cpus) {}

  /// Throws RankLost, as do the others.
  void assemble(const spec::LoadSpec& spec) {
    const Instant began = std::chrono::steady_clock::now();
    for (std::size_t greeted = 0; greeted == 0 || greeted < states_.size();) {
      if (const auto message = listen_before_load(); message && message->word == "hello") {
        greet(*message);
        ++greeted;
      } else if (std::chrono::steady_clock::now() - began > patience_for_launch) {
        throw RankLost("not all ranks had started after a minute" + launcher_.remarks());
      }
    }
    require_fit(spec);
    for (int reading = 0; reading < clock_readings; ++reading) read_clocks();
  }

  Result run_once(spec::LoadSpec spec) {
    spec.connections = std::max(spec::connections_of(spec), states_.size());
    spec.threads = threads_for_each(spec);
    const std::string text = encode(spec);
    for (std::size_t at = 0; at < text.size(); at += longest_part) {
      launcher_.tell("more " + text.substr(at, longest_part));
    }
    ask_all("load");
    while (!all_said("ready", patience_for_launch)) listen_before_load();
    follow(spec, start());

    std::vector<RankReport> reports;
    reports.reserve(states_.size());
    for (std::size_t rank = 0; rank < states_.size(); ++rank) reports.push_back(collect(rank));
    Result result = merge_reports(spec, reports);
    for (std::size_t rank = 0; rank < states_.size(); ++rank) {
      Rank& figures = result.ranks.emplace_back(states_[rank].figures);
      figures.scheduled = reports[rank].result.requests.scheduled;
      figures.cpu_share = reports[rank].result.generator.cpu_share;
    }
    return result;
  }

  bool has_made_load() const { return has_made_load_; }

 private:
  struct RankState {
    Rank figures{.clock_error = never};
    std::size_t cpus = 1;
    std::string last_word;
    Instant last_heard;
    Progress progress;
  };

  void greet(const Launcher::Message& hello) {
    std::istringstream fields(hello.text);
    std::size_t size = 0;
    RankState state;
    std::string build;
    fields >> size >> state.cpus >> build >> state.figures.host;
    if (build != build_mark()) {
      throw RankLost(fmt::format("{} has another version of tandem", state.figures.host));
    }
    states_.resize(size);
    states_.at(hello.rank) = state;
  }

  void require_fit(const spec::LoadSpec& spec) const {
    const std::size_t ranks = states_.size();
    if (std::min<std::uint64_t>(spec::connections_of(spec), spec.requests.value_or(ranks)) <
        ranks) {
      throw spec::UsageError(
          fmt::format("{0} ranks need at least {0} connections and {0} requests", ranks));
    }
    const std::string target = endpoint_of(spec, net::parse_url(spec.url)).host;
    if (!spec.unix_socket.empty()) return;
    if (target != "localhost" && target != "::1" && !target.starts_with("127.")) return;
    for (const RankState& state : states_) {
      if (state.figures.host == host_name()) continue;
      throw spec::UsageError(
          fmt::format("a rank on {} would take {} for its own host: give an address that all ranks "
                      "can reach (in a scenario, hosts.server or hosts.local_address)",
                      state.figures.host, target));
    }
  }

  /// A rank read its clock at some moment between question and answer, so the quickest tells most.
  void read_clocks() {
    const Duration asked = wall_time();
    ask_all("time");
    while (!all_said("time", patience_for_rank)) {
      const auto message = listen_before_load();
      if (!message || message->word != "time") continue;
      Rank& figures = states_.at(message->rank).figures;
      const Duration error = (wall_time() - asked) / 2;
      if (error >= figures.clock_error) continue;
      figures.clock_error = error;
      figures.clock_offset = Duration(std::stoll(message->text)) - (asked + error);
    }
  }

  /// The same number for all, or their turns at the schedule would not be even.
  std::size_t threads_for_each(const spec::LoadSpec& spec) const {
    std::size_t cpus = 8;
    for (const RankState& state : states_) {
      const auto beside = [&](const RankState& other) {
        return other.figures.host == state.figures.host;
      };
      auto sharers = static_cast<std::size_t>(std::ranges::count_if(states_, beside));
      // The other half of this machine may be for the server.
      if (control_.cpus.empty() && state.figures.host == host_name()) sharers *= 2;
      cpus = std::min(cpus, std::max<std::size_t>(state.cpus / sharers, 1));
    }
    const std::size_t ranks = states_.size();
    const std::size_t wanted = (threads_of(spec, cpus * ranks) + ranks - 1) / ranks;
    return std::min(spec.threads.value_or(wanted), spec::connections_of(spec) / ranks);
  }

  /// Names one moment to each rank, by its own clock. An offset within the error of its reading is
  /// left alone, since clocks that are kept in step agree better than they can be read.
  Clock start() {
    Duration lead = std::chrono::milliseconds(200);
    for (const RankState& state : states_) lead = std::max(lead, 10 * state.figures.clock_error);
    const Clock clock{std::chrono::steady_clock::now() + lead};
    const Duration moment = wall_time() + lead;
    std::string order = "start";
    for (const RankState& state : states_) {
      const Rank& rank = state.figures;
      const bool differs = std::chrono::abs(rank.clock_offset) > rank.clock_error;
      order += fmt::format(" {}", (differs ? moment + rank.clock_offset : moment).count());
    }
    ask_all(order);
    has_made_load_ = true;
    return clock;
  }

  void follow(const spec::LoadSpec& spec, const Clock& clock) {
    follow_until(clock, spec.warmup, spec.warmup);
    if (!told_to_stop_) {
      if (control_.on_window_start) control_.on_window_start();
      const Time end = window_in(spec).end;
      std::exception_ptr lost;
      try {
        follow_until(clock, end, spec.warmup);
      } catch (const RankLost&) {
        lost = std::current_exception();
      }
      if (control_.on_window_end) control_.on_window_end();
      if (lost) std::rethrow_exception(lost);
    }
    while (!all_said("done", patience_for_rank)) follow_until(clock, never, spec.warmup);
  }

  /// Or until all are done, or the run is stopped.
  void follow_until(const Clock& clock, Time time, Time window_start) {
    for (Time now = clock.now(), next = now; now < time; now = clock.now()) {
      if (control_.stopped() && !std::exchange(told_to_stop_, true)) return launcher_.tell("stop");
      if (now >= next && control_.on_progress) {
        Progress sum{now - window_start};
        for (const RankState& state : states_) {
          sum.ok += state.progress.ok;
          sum.errors += state.progress.errors;
        }
        control_.on_progress(sum);
        next = now + leader_tick;
      }
      // All that has come is read before anyone is found silent.
      for (Duration wait = std::min<Duration>(leader_tick, time - now); hear(wait);) wait = {};
      if (all_said("done", patience_for_rank)) return;
    }
  }

  RankReport collect(std::size_t rank) {
    launcher_.tell(fmt::format("report {}", rank));
    for (std::string text;;) {
      const auto message = launcher_.listen(patience_for_rank);
      if (!message) throw fell_silent(rank);
      if (message->word == "report") return decode_report(text);
      text += message->text;
    }
  }

  void ask_all(const std::string& line) {
    for (RankState& state : states_) {
      state.last_word.clear();
      state.last_heard = std::chrono::steady_clock::now();
      state.progress = {};
    }
    launcher_.tell(line);
  }

  /// Throws where one that has not said it has been silent for longer than `patience`.
  bool all_said(std::string_view word, Duration patience) const {
    bool all = true;
    for (std::size_t rank = 0; rank < states_.size(); ++rank) {
      if (states_[rank].last_word == word) continue;
      if (std::chrono::steady_clock::now() - states_[rank].last_heard > patience) {
        throw fell_silent(rank);
      }
      all = false;
    }
    return all;
  }

  RankLost fell_silent(std::size_t rank) const {
    return RankLost(fmt::format("rank {} on {} fell silent{}", rank, states_[rank].figures.host,
                                launcher_.remarks()));
  }

  std::optional<Launcher::Message> hear(Duration patience) {
    auto message = launcher_.listen(patience);
    if (!message || message->rank >= states_.size()) return message;
    RankState& state = states_[message->rank];
    state.last_word = message->word;
    state.last_heard = std::chrono::steady_clock::now();
    if (message->word == "progress") {
      std::istringstream(message->text) >> state.progress.ok >> state.progress.errors;
    }
    return message;
  }

  std::optional<Launcher::Message> listen_before_load() {
    if (control_.on_wait) control_.on_wait();
    if (control_.stopped()) throw StoppedBeforeLoad();
    return hear(leader_tick);
  }

  const Control& control_;
  Launcher launcher_;
  std::vector<RankState> states_;
  bool has_made_load_ = false;
  bool told_to_stop_ = false;
};

/// The others' figures are dropped: they would describe a load that nobody asked for.
Result spoiled_by(const RankLost& loss) {
  Result result;
  result.valid = false;
  result.generator.limit = Limit::lost_rank;
  result.obstacle = fmt::format("a rank was lost ({})", loss.what());
  result.problems = {fmt::format("There are no figures, since {}.", result.obstacle)};
  return result;
}

}  // namespace

Result run_on_ranks(const spec::LoadSpec& spec, const Control& control) {
  Leader leader(spec, control);
  const auto unless_stopped = [](const auto& make) {
    try {
      return make();
    } catch (const StoppedBeforeLoad&) {
      Result result;
      result.interrupted = true;
      return result;
    }
  };
  const RunOnce once = [&](const spec::LoadSpec& one) {
    return unless_stopped([&] { return leader.run_once(one); });
  };
  try {
    return unless_stopped([&] {
      leader.assemble(spec);
      return spec.find_capacity ? find_capacity(spec, control, once) : once(spec);
    });
  } catch (const RankLost& loss) {
    if (leader.has_made_load()) return spoiled_by(loss);
    throw spec::UsageError(fmt::format("the ranks did not start: {}", loss.what()));
  }
}

}  // namespace tandem::load
