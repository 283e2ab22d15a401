#pragma once

#include <boost/pfr/core.hpp>
#include <tuple>

#include "tandem/load/result.hpp"

namespace tandem::load {

template <class Own>
auto bases_of(WithFigures<Own>& value) {
  return std::tuple<Figures&, Own&>(value, value);
}
template <class Own>
auto bases_of(const WithFigures<Own>& value) {
  return std::tuple<const Figures&, const Own&>(value, value);
}

/// A tuple of references to all the members of an aggregate. The compiler finds them, so none can
/// be forgotten. Of a `WithFigures`, and of what derives from one, it gives the two bases.
auto members_of(auto& value) {
  if constexpr (requires { bases_of(value); }) {
    return bases_of(value);
  } else {
    return boost::pfr::structure_tie(value);
  }
}

}  // namespace tandem::load
