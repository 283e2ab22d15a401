#pragma once

#include <utility>

#include "tandem/flux/detail/stage.hpp"
#include "tandem/flux/detail/storage.hpp"

namespace tandem::flux::detail {

/// The base of stages that take all items and give one result at the end.
template <class Result>
struct Summary : Stage<Result> {
  static constexpr bool single = true;
  static constexpr bool trails = true;

  static Demand ratio() { return unbounded; }
  static bool has_last() { return true; }
};

/// A Summary whose result starts as `Result{}`.
template <class Result>
struct FoldStage : Summary<Result> {
  ResetOnCopy<Result> result = {};

  Result last() { return std::move(result.value); }
};

}  // namespace tandem::flux::detail
