#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What the generator's own result and a trial have in common.
namespace tandem::results {

/// What held the generator itself back. A server that keeps all connections busy is `none`.
enum class GeneratorLimit { none, cpu, lateness, open_files, local_ports, lost_rank };

/// A route's first whole reply, to tell whether two servers answer alike.
struct ReplySample {
  unsigned status = 0;
  std::string content_type;
  std::uint64_t length = 0;
  std::uint64_t body_hash = 0;  ///< FNV-1a of the first MiB.
  bool varies = false;          ///< One of the next few replies had another body.

  bool operator==(const ReplySample&) const = default;
};

/// So many good replies of a route had this status and media type, and a body whose length has so
/// many bits.
struct ReplyCount {
  unsigned status = 0;
  std::string type;
  unsigned size_bits = 0;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
};

/// Adds to the entry of that kind, or makes one.
void add_replies(std::vector<ReplyCount>& counts, const ReplyCount& more);

}  // namespace tandem::results
