#pragma once

#include <concepts>
#include <type_traits>

#include "tandem/flux/flux.hpp"

namespace tandem::flux::detail {

/// One type that can hold each of several publishers: their own if they share it.
template <class First, class... More>
using CommonPublisher =
    std::conditional_t<(std::same_as<First, More> && ...), First, Flux<ItemOf<First>>>;

}  // namespace tandem::flux::detail
