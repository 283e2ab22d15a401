#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "../worker.hpp"
#include "tandem/net/memory_file.hpp"

// What goes out to the ranks, and what comes back from each.
namespace tandem::load {

/// An interval of the time series, in little memory.
struct PackedSlice {
  std::uint64_t ok = 0;
  std::uint64_t errors = 0;
  stats::Histogram::Packed latency;
};

struct RankLoad {
  spec::LoadSpec spec;
  /// A copy, which the spec names: the file is another host's.
  std::vector<net::MemoryFile> files;  ///< The PEM files that `spec` names.
};

struct RankReport {
  Result result;
  Diagnostics diagnostics;
  std::vector<PackedSlice> slices;
  Duration late{};  ///< By how much the word to start came after the moment that it named.
};

/// The part of `whole` that one rank makes. The rate stays whole: the ranks take turns at one
/// schedule, as threads do.
spec::LoadSpec part_for_rank(spec::LoadSpec whole, std::size_t rank, std::size_t ranks);

/// The result that one process with all the ranks' threads would have given.
Result merge_reports(const spec::LoadSpec& whole, const std::vector<RankReport>& reports);

std::string encode(const spec::LoadSpec& spec);
std::string encode(const RankReport& report);
RankLoad decode_load(std::string_view text);
RankReport decode_report(std::string_view text);

/// Differs between builds that could misread each other.
std::string build_mark();

}  // namespace tandem::load
