#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace tandem::flux::detail {

/// A queue that grows as needed and, unlike std::deque, allocates nothing in a steady state.
template <class T>
class Fifo {
 public:
  bool empty() const { return size_ == 0; }

  void push(T&& item) {
    if (size_ == cells_.size()) grow();
    cell(size_).emplace(std::move(item));
    ++size_;
  }

  T pop() {
    T item = std::move(*cell(0));
    cell(0).reset();
    ++head_;
    --size_;
    return item;
  }

  void swap(Fifo& other) noexcept {
    cells_.swap(other.cells_);
    std::swap(head_, other.head_);
    std::swap(size_, other.size_);
  }

 private:
  std::optional<T>& cell(std::size_t i) { return cells_[(head_ + i) & (cells_.size() - 1)]; }

  void grow() {
    std::vector<std::optional<T>> larger(std::max<std::size_t>(2 * size_, 4));
    for (std::size_t i = 0; i < size_; ++i) larger[i].emplace(std::move(*cell(i)));
    cells_.swap(larger);
    head_ = 0;
  }

  std::vector<std::optional<T>> cells_;  // a power of two
  std::size_t head_ = 0;
  std::size_t size_ = 0;
};

}  // namespace tandem::flux::detail
