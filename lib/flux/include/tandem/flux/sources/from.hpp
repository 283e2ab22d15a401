#pragma once

#include <initializer_list>
#include <iterator>
#include <optional>
#include <ranges>
#include <type_traits>
#include <utility>
#include <vector>

#include "tandem/flux/detail/borrow.hpp"
#include "tandem/flux/detail/storage.hpp"
#include "tandem/flux/publisher.hpp"

namespace tandem::flux {
namespace detail {

template <class C>
class ContainerCursor {
  using T = std::ranges::range_value_t<C>;

 public:
  explicit ContainerCursor(C&& items) : items_(std::move(items)) {}
  ContainerCursor(const ContainerCursor&) = delete;
  ContainerCursor& operator=(const ContainerCursor&) = delete;

  bool finished() const { return finished_; }

  template <class Sink, class Halted>
  bool drain(Sink&& sink, const Halted& halted) {
    if (finished_) return true;
    auto at = position_ ? std::move(*position_) : std::ranges::begin(items_);
    const auto end = std::ranges::end(items_);
    if (std::exchange(step_owed_, false)) ++at;
    bool wanted = true;
    for (; at != end; ++at) {
      if (halted()) break;
      wanted = give(sink, at);
      if (!wanted) break;
    }
    // Stepping a lazy view runs user code, so that waits until the next item is wanted.
    if (!wanted && steps_freely) ++at;
    step_owed_ = !wanted && !steps_freely;
    finished_ = at == end;
    position_.emplace(std::move(at));
    return finished_ && wanted;
  }

 private:
  static constexpr bool owns = !std::ranges::view<C>;
  static constexpr bool steps_freely = owns || std::ranges::random_access_range<C>;

  template <class Sink>
  static bool give(Sink& sink, std::ranges::iterator_t<C>& at) {
    using Reference = std::ranges::range_reference_t<C>;
    if constexpr (owns) {
      return sink(T(std::ranges::iter_move(at)));
    } else if constexpr (std::is_same_v<Reference, T&> || std::is_same_v<Reference, const T&>) {
      return lend<T>(sink, *at);
    } else {
      return sink(T(*at));
    }
  }

  C items_;
  std::optional<std::ranges::iterator_t<C>> position_;
  bool step_owed_ = false;
  bool finished_ = is_empty(items_);

  static bool is_empty(C& items) {
    if constexpr (std::ranges::sized_range<C>) {
      return std::ranges::size(items) == 0;
    } else {
      return false;
    }
  }
};

template <class C>
struct From : Source<std::ranges::range_value_t<C>, false, true> {
  C items;
  [[no_unique_address]] CopyableLike<C> copyable = {};

  Demand most_items() const
    requires std::ranges::sized_range<const C>
  {
    return static_cast<Demand>(std::ranges::size(items));
  }

  auto cursor() && { return ContainerCursor<C>(std::move(items)); }
};

}  // namespace detail

/// The elements of a container, which it keeps, or of a view such as std::span, whose elements must
/// outlive the pipeline. Each subscription to a kept container but the last works on a copy.
template <std::ranges::input_range C>
auto from(C items) {
  return detail::From<C>{{}, std::move(items)};
}

template <class T>
auto from(std::initializer_list<T> items) {
  return from(std::vector<T>(items));
}

}  // namespace tandem::flux
