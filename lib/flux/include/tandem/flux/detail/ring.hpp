#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>

#include "tandem/flux/demand.hpp"

namespace tandem::flux::detail {

/// A queue from one producer to one consumer. The producer never checks for room: demand keeps it
/// within the capacity. Storage is allocated by the first push, and for a capacity of 1 never.
template <class T>
class Ring {
 public:
  explicit Ring(Demand capacity) : mask_(std::bit_ceil(static_cast<std::size_t>(capacity)) - 1) {}
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() {
    clear();
    if (cells_ != &only_cell_) delete[] cells_;
  }

  void push(T&& item) {
    if (cells_ == nullptr) cells_ = mask_ == 0 ? &only_cell_ : new Cell[mask_ + 1];
    const std::size_t tail = tail_.load(std::memory_order_relaxed);
    std::construct_at(&cells_[tail & mask_].item, std::move(item));
    tail_.store(tail + 1, std::memory_order_release);
  }

  // The rest is for the consumer.

  bool empty() {
    if (head_ == known_tail_) known_tail_ = tail_.load(std::memory_order_acquire);
    return head_ == known_tail_;
  }

  /// Only after `empty()` was false.
  T pop() {
    T& front = cells_[head_++ & mask_].item;
    T item = std::move(front);
    std::destroy_at(&front);  // NOLINT(bugprone-use-after-move)
    return item;
  }

  void clear() {
    while (!empty()) pop();
  }

 private:
  union Cell {
    Cell() {}
    ~Cell() {}
    T item;
  };

  const std::size_t mask_;
  Cell* cells_ = nullptr;
  Cell only_cell_;
  std::atomic<std::size_t> tail_{0};
  std::size_t head_ = 0;
  std::size_t known_tail_ = 0;
};

/// A prefetch is allocated in one piece, so it has a limit.
inline constexpr Demand max_prefetch = Demand{1} << 24;

}  // namespace tandem::flux::detail
