#include "window.hpp"

#include <latch>

namespace tandem::runner {
namespace {

/// A server that was started from here shares this process's limits on threads.
bool has_threads_to_spare() {
  constexpr int spare = 4;
  std::latch tried(1);
  std::vector<std::jthread> threads;
  try {
    while (threads.size() < spare) threads.emplace_back([&] { tried.wait(); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the count tells.
  }
  tried.count_down();
  return threads.size() == spare;
}

}  // namespace

Window::Window(const ActiveTrial& trial) : trial_(trial) {
  using Switches = process::Meter::Switches;
  trial.server.ask_for_stats();
  if (Host* host = trial.server.host()) {
    // A built-in model counts its own, which spares the window a file read for each thread.
    host->open_window(trial.server.built_in() ? Switches::skip : Switches::count);
    own_time_ = read_machine_time(trial.server_cpus);
  }
  if (trial.upstream != nullptr) trial.upstream->host()->open_window(Switches::skip);
  for (const Backend* backend : trial.backends) {
    if (const auto keeper = backend->keeper())
      backend_meters_.emplace_back(*keeper, Switches::skip);
  }
  stats_ = trial.server.take_stats();
}

Measurement Window::close() {
  Measurement m;
  trial_.server.ask_for_stats();
  if (Host* host = trial_.server.host()) {
    m.server = host->close_window();
    m.server_host = host->remote();
  }
  const bool is_here = m.server && !m.server_host;
  if (const auto& cpus = trial_.server_cpus; is_here && !cpus.empty()) {
    m.intruded_share = share_of_others(own_time_, read_machine_time(cpus),
                                       m.server->seconds * static_cast<double>(cpus.size()),
                                       m.server->seconds * m.server->cores());
  }
  for (process::Meter& meter : backend_meters_) {
    m.backend_cores = m.backend_cores.value_or(0) + meter.finish().cores();
  }
  if (const auto usage = trial_.upstream ? trial_.upstream->host()->close_window() : std::nullopt) {
    m.backend_cores = m.backend_cores.value_or(0) + usage->cores();
    m.backend_host = trial_.upstream->host()->remote();
  }
  const MachineTime now = read_machine_time();
  if (now.total > machine_time_.total) {
    m.steal_share = (now.stolen - machine_time_.stolen) / (now.total - machine_time_.total);
  }
  m.counters = counters_between(stats_, trial_.server.take_stats());
  out_of_threads_ =
      (m.counters && m.counters->threads_refused_per_s > 0) || (is_here && !has_threads_to_spare());
  return m;
}

}  // namespace tandem::runner
