#include "tandem/wrk/run.hpp"

#include <fmt/format.h>

#include <csignal>
#include <utility>

#include "probe.hpp"
#include "reconnections.hpp"
#include "refusal.hpp"
#include "report.hpp"
#include "tandem/net/address.hpp"
#include "tandem/net/memory_file.hpp"
#include "tandem/process/child.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::wrk {
namespace {

using namespace std::chrono_literals;

std::string batch_of(const spec::LoadSpec& spec) {
  const std::string request = load::first_request(spec);
  if (request.size() * spec.pipeline > std::size_t{512} << 20) {
    throw spec::UsageError(
        "wrk holds a whole pipeline in memory: use a smaller body or --pipeline");
  }
  std::string batch;
  for (std::size_t i = 0; i < spec.pipeline; ++i) batch += request;
  return batch;
}

class Driver {
 public:
  Driver(const spec::LoadSpec& spec, const load::Control& control)
      : spec_(spec), control_(control), script_(script), request_(batch_of(spec)) {}

  /// Runs wrk for `length`, and returns all that it printed. `lead` is how long before the window.
  std::string run_for(spec::Duration length, spec::Duration lead) {
    process::Child child(launch(length));
    const auto start = std::chrono::steady_clock::now();
    std::string output;
    bool asked_to_stop = false;
    const bool is_secure = net::parse_url(spec_.url).secure;
    std::optional<Reconnections> reconnections;
    while (!child.output_ended()) {
      const auto elapsed = std::chrono::steady_clock::now() - start;
      if (elapsed > length + 30s) throw std::runtime_error("wrk did not end in time");
      if (control_.stopped() && !std::exchange(asked_to_stop, true)) child.signal(SIGINT);
      has_resumed_ = has_resumed_ || (reconnections && reconnections->seen());
      if (const auto line = child.read_line(100ms)) {
        const std::optional<pid_t> pid = read_pid(*line);
        if (!pid) output += *line + '\n';
        if (pid && is_secure && !reconnections) reconnections.emplace(*pid);
      } else if (control_.on_progress) {
        control_.on_progress({elapsed - lead});
      }
    }
    return output;
  }

  /// Whether wrk has replaced TLS connections, in any run.
  bool has_resumed() const { return has_resumed_; }

 private:
  process::Launch launch(spec::Duration length) const {
    return {
        .arguments = {"wrk", fmt::format("-t{}", *spec_.threads),
                      fmt::format("-c{}", spec::connections_of(spec_)),
                      fmt::format("-d{}s", length / 1s), fmt::format("-T{}s", spec_.timeout / 1s),
                      "-s", script_.path(), net::parse_url(spec_.url).origin() + '/'},
        .environment = {"TANDEM_REQUEST=" + request_.path()},
        .cpus = control_.cpus};
  }

  const spec::LoadSpec& spec_;
  const load::Control& control_;
  net::MemoryFile script_;
  net::MemoryFile request_;
  bool has_resumed_ = false;
};

load::Result result_from(const std::string& output, const spec::LoadSpec& spec, bool interrupted) {
  const std::optional<Report> report = read_report(output);
  const bool unreachable = output.starts_with("unable to connect");
  if (!report && !unreachable && !interrupted) {
    throw spec::UsageError("wrk gave no figures. It printed: " + output.substr(0, 500));
  }
  load::Result result =
      to_result(report.value_or(Report{.connect_errors = unreachable ? 1U : 0U}), spec);
  if (unreachable)
    result.problems.push_back(fmt::format("wrk was {}: check that the server is up.",
                                          output.substr(0, output.find('\n'))));
  result.interrupted = interrupted;
  return result;
}

/// The replies may have changed under load, so they are probed again. A server that has gone down
/// explains any broken connection; one that still answers leaves them in doubt.
void refuse_if_in_doubt(const load::Result& result, bool has_resumed, const spec::LoadSpec& spec,
                        const load::Control& control) {
  std::uint64_t broken = 0;
  for (const auto& [cause, count] : result.io_errors) broken += cause == "connect" ? 0 : count;
  if (result.interrupted || !probe(spec, control)) return;
  if (has_resumed) refuse(fmt::format("the server closed connections, and {}", resumes_sessions));
  if (broken == 0) return;
  refuse(
      fmt::format("wrk counted {} broken connections, and cannot tell a failed request from a "
                  "kept connection that the server closed",
                  broken));
}

}  // namespace

std::size_t threads_of(const spec::LoadSpec& spec, std::size_t own_cpus) {
  std::size_t threads = load::threads_of(spec, own_cpus);
  while (spec::connections_of(spec) % threads != 0) --threads;
  return threads;
}

load::Result run(const spec::LoadSpec& given, const load::Control& control) {
  spec::LoadSpec spec = given;
  spec.engine = spec::Engine::wrk;
  spec::validate(spec);
  if (net::parse_url(spec.url).secure && !spec.insecure) {
    throw spec::UsageError(
        "wrk cannot check a certificate: add --insecure, or use --engine native");
  }
  if (!process::find_program("wrk"))
    throw spec::UsageError("wrk is not on PATH: install the package wrk, or use --engine native");
  spec.threads = threads_of(spec, control.cpus.size());
  load::require_open_files(spec);

  Driver driver(spec, control);
  probe(spec, control);
  if (spec.warmup > 0s && !control.stopped()) driver.run_for(spec.warmup, spec.warmup);
  if (control.stopped()) return result_from("", spec, true);
  if (control.on_window_start) control.on_window_start();
  const std::string output = driver.run_for(*spec::window_of(spec), 0s);
  if (control.on_window_end) control.on_window_end();
  load::Result result = result_from(output, spec, control.stopped());
  refuse_if_in_doubt(result, driver.has_resumed(), spec, control);
  return result;
}

}  // namespace tandem::wrk
