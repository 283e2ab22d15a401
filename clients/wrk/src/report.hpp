#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tandem/load/result.hpp"

namespace tandem::wrk {

/// Makes wrk send the bytes of the file that `TANDEM_REQUEST` names, and print its raw figures at
/// the end. None of it runs for each request.
extern const std::string_view script;

/// wrk's process, if `line` is one of those that the script prints as the load starts.
std::optional<pid_t> read_pid(const std::string& line);

/// What the script prints at the end.
struct Report {
  std::uint64_t duration_us = 0;
  std::uint64_t replies = 0;
  std::uint64_t bytes = 0;
  std::uint64_t connect_errors = 0;
  std::uint64_t read_errors = 0;
  std::uint64_t write_errors = 0;
  std::uint64_t bad_statuses = 0;
  std::uint64_t timeouts = 0;
  double cpu_seconds = 0;
  std::map<std::uint64_t, std::uint64_t> latency_us;  ///< Counts by value.
};

/// Nothing unless the script ran to its end: wrk exits with 0 after a broken one too.
std::optional<Report> read_report(const std::string& output);

/// `spec.threads` must be set. Throws UsageError for figures that do not add up.
load::Result to_result(Report report, const spec::LoadSpec& spec);

}  // namespace tandem::wrk
