#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "refusal.hpp"

namespace tandem::wrk {

// wrk's own accessors scan the whole table for each value, which takes minutes for a wide one. So
// the script reads the table in place, after checking its layout against them.
const std::string_view script = R"lua(
local file = assert(io.open(os.getenv("TANDEM_REQUEST"), "rb"))
local bytes = file:read("*a")
file:close()
wrk.format = function() return bytes end

function setup()
  io.write(string.format("tandem-pid %d\n", assert(io.open("/proc/self/stat")):read("*n")))
  io.flush()
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format("\ntandem-figures %d %d %d %d %d %d %d %d %f\n", summary.duration,
    summary.requests, summary.bytes, e.connect, e.read, e.write, e.status, e.timeout, os.clock()))
  local stats = require("ffi").cast("uint64_t **", latency)[0]
  assert(tonumber(stats[3]) == latency.max and stats[3] < stats[1], "unknown version of wrk")
  for value = 0, latency.max do
    local count = tonumber(stats[4 + value])
    if count > 0 then io.write(string.format("%d %d\n", value, count)) end
  end
  io.write("tandem-end\n")
end
)lua";

namespace {

/// For each sample wrk adds made-up ones, lower by every multiple of the mean time between a
/// connection's replies. That is exactly reversible. False if the count does not come out right.
bool remove_synthetic_samples(Report& report, std::size_t connections) {
  const std::uint64_t each = report.replies / connections;
  const std::uint64_t step = each == 0 ? UINT64_MAX : report.duration_us / each;
  auto measured = report.latency_us;
  std::uint64_t total = 0;
  for (auto& [value, count] : measured) {
    if (value > step) {
      const auto above = report.latency_us.find(value + step);
      if (above != report.latency_us.end()) count -= std::min(count, above->second);
    }
    total += count;
  }
  if (total + report.timeouts != report.replies) return false;
  report.latency_us = std::move(measured);
  return true;
}

void count_outcomes(const Report& report, load::Result& result) {
  load::Requests& requests = result.requests;
  // A reply that was both late and bad is in both of wrk's counts.
  requests.timeout = report.timeouts;
  requests.bad_status = std::min(report.bad_statuses, report.replies - report.timeouts);
  requests.ok = report.replies - requests.timeout - requests.bad_status;
  requests.io_error = report.connect_errors + report.read_errors + report.write_errors;
  requests.scheduled = requests.ok + requests.failed();
  result.ok_in_window = requests.ok;
  result.io_errors = {{"connect", report.connect_errors},
                      {"read", report.read_errors},
                      {"write", report.write_errors}};
  std::erase_if(result.io_errors, [](const auto& cause) { return cause.second == 0; });
}

void add_warnings(const spec::LoadSpec& spec, load::Result& result) {
  if (result.generator.cpu_share >= 0.95) {
    result.generator.limit = load::Limit::cpu;
    result.problems.emplace_back(
        "wrk was busy for the whole window, so the server may be faster than this: give it more "
        "--threads and CPUs.");
  }
  if (result.requests.bad_status > 0) {
    result.problems.emplace_back(
        "wrk's latency includes the replies with a bad status: use --engine native to leave them "
        "out.");
  }
  // By Little's law, the replies account for this many connections.
  const double seen = static_cast<double>(result.latency.count()) *
                      (result.latency.mean() / std::chrono::duration<double>(result.duration));
  const std::size_t connections = spec::connections_of(spec);
  if (seen < static_cast<double>(connections) / 2 && result.generator.limit == load::Limit::none) {
    result.problems.push_back(
        fmt::format("The replies account for only {:.0f} of the {} connections, and wrk never "
                    "counts a request that got no reply: use --engine native to see the rest.",
                    seen, connections));
  }
}

}  // namespace

std::optional<pid_t> read_pid(const std::string& line) {
  constexpr std::string_view word = "tandem-pid ";
  if (!line.starts_with(word)) return std::nullopt;
  return std::stoi(line.substr(word.size()));
}

std::optional<Report> read_report(const std::string& output) {
  const std::size_t start = output.find("tandem-figures");
  if (start == std::string::npos) return std::nullopt;
  std::istringstream text(output.substr(start));
  std::string word;
  Report report;
  text >> word >> report.duration_us >> report.replies >> report.bytes >> report.connect_errors >>
      report.read_errors >> report.write_errors >> report.bad_statuses >> report.timeouts >>
      report.cpu_seconds;
  for (std::uint64_t value = 0; text >> value;) text >> report.latency_us[value];
  text.clear();
  text >> word;
  return word == "tandem-end" ? std::optional(report) : std::nullopt;
}

load::Result to_result(Report report, const spec::LoadSpec& spec) {
  load::Result result;
  result.engine = spec::Engine::wrk;
  result.duration = std::chrono::microseconds(report.duration_us);
  result.read_bytes = report.bytes;
  count_outcomes(report, result);
  if (spec.pipeline > 1) {
    if (report.timeouts > 0) {
      refuse("some replies came after the --timeout, and with --pipeline wrk cannot say how many");
    }
    result.problems.emplace_back(
        "With --pipeline, wrk times whole batches and adds made-up samples: use --engine native "
        "for the latency.");
  } else if (!remove_synthetic_samples(report, spec::connections_of(spec))) {
    refuse(
        "wrk counted more replies than it timed, as it does when some follow an interim reply "
        "(1xx)");
  }
  for (const auto& [value, count] : report.latency_us) {
    if (count > 0) result.latency.record(std::chrono::microseconds(value), count);
  }
  if (report.timeouts > 0) result.latency.record(spec.timeout, report.timeouts);
  result.generator.threads = *spec.threads;
  if (report.duration_us > 0) {
    const double seconds = static_cast<double>(report.duration_us) / 1e6;
    result.goodput_rps = static_cast<double>(result.requests.ok) / seconds;
    result.generator.cpu_share =
        std::min(1.0, report.cpu_seconds / seconds / static_cast<double>(*spec.threads));
    add_warnings(spec, result);
  }
  if (result.requests.ok > 0) result.quickest = result.latency.min();
  load::note_short_window(result);
  if (spec.slo) result.slo = load::check_slo(*spec.slo, result);
  return result;
}

}  // namespace tandem::wrk
