#include "diagnosis.hpp"

#include <fmt/format.h>

namespace tandem::load {
namespace {

using namespace std::chrono_literals;

class Diagnosis {
 public:
  Diagnosis(const spec::LoadSpec& spec, const Diagnostics& diagnostics, Result& result)
      : spec_(spec), diagnostics_(diagnostics), result_(result) {}

  void check_generator() {
    check_shortages();
    if (result_.without_row > 0) {
      spoil(Limit::none,
            fmt::format("A data file ran out of unique rows, so {} users sent nothing: "
                        "add rows.",
                        result_.without_row));
    }
    if (diagnostics_.throttled > result_.duration / 100) report_throttling();
    if (diagnostics_.usage.stalled > 0s) report_stall();
    if (spec::is_open_load(spec_)) {
      check_schedule();
    } else if (saturated()) {
      if (result_.generator.limit == Limit::none) result_.generator.limit = Limit::cpu;
      note(
          fmt::format("The generator was busy for {:.0f}% of the window, so the server may be "
                      "faster than this: {}.",
                      diagnostics_.usage.busy_share * 100, more_cpu()));
    }
  }

  void check_server() {
    if (result_.valid) check_connections();
    // Open load makes a connection just as it sends, so some are always young when the window ends.
    if (result_.connections_starved > 0 &&
        (!spec::is_open_load(spec_) || result_.requests.timeout > 0)) {
      note(
          fmt::format("{} of the connections had had no reply by the window's end: the server "
                      "leaves them waiting. "
                      "Check how many it can serve at once, or use fewer --connections.",
                      result_.connections_starved));
    }
    if (result_.valid && held_for_handshakes()) {
      note(fmt::format(
          "{} requests waited for a connection while TLS handshakes were under way, which counts "
          "as latency. A longer --warmup opens connections before the window; if the wait stays, "
          "the server is too slow for this rate.",
          result_.generator.waited_for_handshakes));
    }
    if (diagnostics_.passed_over > 0) {
      note(fmt::format(
          "{} connections went to another of the host's addresses after one had stayed silent, and "
          "that wait counts as latency: check the addresses that its name has.",
          diagnostics_.passed_over));
    }
    if (diagnostics_.stray_replies > 0) {
      note(fmt::format(
          "{} times the server sent bytes that answered no request, and the connection was closed. "
          "Check the Content-Length of its replies.",
          diagnostics_.stray_replies));
    }
    if (const auto& idle = result_.idle_connections; idle && idle->held < idle->asked) {
      note(
          fmt::format("Only {} of the {} idle connections were answered and still open at the end. "
                      "Check the server's idle timeout and its limit on connections, or "
                      "give it a longer warm-up to open them in.",
                      idle->held, idle->asked));
    }
  }

  void check_protocol() {
    const Http2Diagnostics& http2 = diagnostics_.http2;
    if (http2.is_not_spoken) {
      result_.obstacle =
          "The server does not speak HTTP/2 here: leave out --http2, or use its https URL.";
    }
    if (!result_.obstacle.empty()) note(result_.obstacle);
    if (http2.stream_limit < spec_.streams) {
      note(fmt::format(
          "The server allows {} streams on a connection, not {}, and a wait for one counts as "
          "latency: raise its limit, or use fewer --streams and more --connections.",
          http2.stream_limit, spec_.streams));
    }
    if (result_.io_errors.contains(std::string(unsafe_to_resend))) {
      note(
          "The server closed connections that it had kept open just as requests were sent on them. "
          "Those that are not idempotent, such as a POST, may have been processed, so they were "
          "not "
          "sent again and count as I/O errors. Keep the server's idle timeout well above the "
          "pauses "
          "between requests, or use --no-keepalive.");
    }
    if (diagnostics_.encoded_bad_bodies > 0 && result_.requests.bad_body > 0) {
      note(
          "Replies whose text a check or a capture needs could not be decoded (Content-Encoding): "
          "in an Accept-Encoding header, ask only for gzip, deflate, br or zstd.");
    }
  }

  void check_window() {
    if (result_.interrupted) {
      note(fmt::format(
          "The run was interrupted: the figures leave out {} requests that were under way.",
          result_.unfinished));
    } else if (result_.requests.scheduled == 0) {
      note("No request fell due in the window: lengthen --duration.");
    }
  }

 private:
  void note(std::string problem) { result_.problems.push_back(std::move(problem)); }

  /// The first limit that is found is the one that explains the others.
  void spoil(Limit limit, std::string problem) {
    if (result_.valid) result_.generator.limit = limit;
    result_.valid = false;
    note(std::move(problem));
  }

  bool saturated() const {
    return diagnostics_.usage.busy_share >= 0.95 && result_.duration >= 100ms;
  }

  std::string_view more_cpu() const {
    return diagnostics_.usage.cpu_share < 0.8
               ? "it had to wait for a CPU, so give it CPUs of its own"
               : "give it more --threads and CPUs, or a machine of its own";
  }

  void check_shortages() {
    if (const auto count = diagnostics_.shortages.open_files; count > 0) {
      spoil(Limit::open_files,
            fmt::format("The generator ran out of open files or socket memory {} times: raise the "
                        "limit (ulimit -n), or use fewer --connections.",
                        count));
    }
    if (diagnostics_.files_cap_connections && result_.generator.waited_for_connection > 0) {
      spoil(Limit::open_files, fmt::format("The limit on open files left room for only {} "
                                           "connections, and all were busy: raise it (ulimit -Hn).",
                                           spec::connections_of(spec_)));
    }
    if (const auto count = diagnostics_.shortages.local_ports; count > 0) {
      spoil(
          Limit::local_ports,
          fmt::format(
              "The generator ran out of local ports {} times: use keep-alive or fewer connections, "
              "or widen net.ipv4.ip_local_port_range and set net.ipv4.tcp_tw_reuse=1.",
              count));
    }
  }

  void report_stall() {
    const Duration stalled = diagnostics_.usage.stalled;
    report_standstill(stalled, fmt::format("The generator itself stood still for {}, which shows "
                                           "as latency: run it on a quieter machine.",
                                           spec::format_duration(stalled)));
  }

  void report_throttling() {
    report_standstill(
        diagnostics_.throttled,
        fmt::format(
            "A CPU quota stopped the generator, and all else in its container, for {} of CPU time, "
            "which shows as latency: raise the quota, or give it a CPU set instead.",
            spec::format_duration(diagnostics_.throttled)));
  }

  void report_standstill(Duration length, std::string problem) {
    if (length > result_.duration / 10) return spoil(Limit::lateness, std::move(problem));
    note(std::move(problem));
  }

  /// Lateness is part of every latency. It spoils a percentile where it is both more than the
  /// jitter of an ordinary machine and a good part of that percentile.
  bool late_at(double percent, Duration jitter) const {
    const Duration lateness = result_.generator.lateness.percentile(percent);
    return lateness > jitter && lateness > result_.latency.percentile(percent) / 4;
  }

  bool backlogged() const {
    return result_.generator.waited_for_connection > result_.requests.scheduled / 100;
  }

  bool held_for_handshakes() const {
    return result_.generator.waited_for_handshakes > result_.requests.scheduled / 100;
  }

  void check_schedule() {
    // Each send is a system call, and none is as quick as a microsecond.
    const double ceiling =
        1e6 * static_cast<double>(result_.generator.threads * spec::depth_of(spec_));
    const double asked =
        static_cast<double>(result_.requests.scheduled) / in_seconds(result_.duration);
    const std::string lateness = spec::format_duration(result_.generator.lateness.percentile(99));
    const std::string_view pace = spec_.recording ? "--speed" : "--rate";
    const bool late = late_at(50, 2ms) || late_at(99, 25ms);
    // A thread without a moment to read replies also finds all its connections busy.
    if (saturated() && (late || backlogged() || held_for_handshakes())) {
      spoil(Limit::cpu, fmt::format("The generator could not keep its schedule, as it was busy for "
                                    "{:.0f}% of the window. Lower {}, or mend the cause: {}.",
                                    diagnostics_.usage.busy_share * 100, pace, more_cpu()));
    } else if (asked > ceiling && result_.requests.unsent > 0) {
      spoil(Limit::cpu, fmt::format("The generator cannot keep a schedule of {:.0f} requests a "
                                    "second, whatever the server does: lower {}.",
                                    asked, pace));
    } else if (late) {
      spoil(Limit::lateness,
            fmt::format("The generator did not keep its schedule: requests went out {} late at p99 "
                        "although connections were free. Give it CPUs of its own, or lower {}.",
                        lateness, pace));
    } else if (late_at(99, 2ms)) {
      note(
          fmt::format("The generator's own lateness, {} at p99, is a good part of the tail "
                      "latency: give it CPUs of its own.",
                      lateness));
    }
  }

  void check_connections() {
    if (!backlogged() && result_.requests.unsent == 0) return;
    if (result_.generator.waited_for_connection == 0) {
      if (diagnostics_.http2.stream_limit < spec_.streams || held_for_handshakes()) return;
      return note(
          fmt::format("{} requests went unsent because the server did not accept their connections "
                      "in time: check its listen backlog.",
                      result_.requests.unsent));
    }
    note(
        fmt::format("All {} connections were busy when {} requests fell due; their wait counts as "
                    "latency, and {} went unsent. "
                    "The server is too slow for this rate, or it needs more --connections.",
                    spec::connections_of(spec_), result_.generator.waited_for_connection,
                    result_.requests.unsent));
  }

  const spec::LoadSpec& spec_;
  const Diagnostics& diagnostics_;
  Result& result_;
};

}  // namespace

void diagnose(const spec::LoadSpec& spec, const Diagnostics& diagnostics, Result& result) {
  Diagnosis diagnosis(spec, diagnostics, result);
  diagnosis.check_generator();
  diagnosis.check_protocol();
  diagnosis.check_server();
  diagnosis.check_window();
}

}  // namespace tandem::load
