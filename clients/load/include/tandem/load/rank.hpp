#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace tandem::load {

struct RankPlace {
  std::size_t rank = 0;
  std::size_t ranks = 1;
};

/// Present where mpirun or srun started this process.
std::optional<RankPlace> rank_in_environment();

/// Makes this rank's part of each load that comes on standard input, until that ends. `run` starts
/// its own program with the argument `rank`, which has to lead here. Returns an exit status.
int serve_as_rank(RankPlace place);

std::string host_name();

}  // namespace tandem::load
