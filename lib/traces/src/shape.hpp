#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "requests.hpp"

namespace tandem::traces {

/// How a request's waits are arranged. The parts of a series or a parallel are runs, and the parts
/// of a run are alike: its turns in a series, its branches in a parallel.
struct Shape {
  enum class Kind : std::uint8_t { wait, series, parallel, run };

  Kind kind = Kind::wait;
  /// Equal for shapes that differ only in their times and the lengths of their runs.
  std::uint64_t signature = 0;
  std::int64_t time = 0;       ///< Nanoseconds. What a series' parts leave of it is its own time.
  const Span* span = nullptr;  ///< Of a wait.
  std::vector<Shape> parts;
};

/// A series. One that would be too long to read has the signature `irregular`.
Shape shape_of(const Request& request);
inline constexpr std::uint64_t irregular = 0;

/// One shape for requests that have none in common: a wait for each resource and one for all calls,
/// in turn. Time in which waits overlap counts once.
std::vector<Shape> summed_shapes(std::span<const Request* const> requests,
                                 const Numbering<Operation>& operations);

}  // namespace tandem::traces
