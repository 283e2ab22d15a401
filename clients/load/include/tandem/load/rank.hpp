#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tandem::load {

inline constexpr std::string_view as_rank = "--as-rank";

struct RankPlace {
  std::size_t rank = 0;
  std::size_t ranks = 1;
};

/// Present where mpirun or srun started this process.
std::optional<RankPlace> rank_in_environment();

/// Makes this rank's part of each load that comes on standard input, until that ends. `run` starts
/// its own program with `load` and `as_rank`, which have to lead here. Returns an exit status.
int serve_as_rank(RankPlace place);

std::string host_name();

}  // namespace tandem::load
