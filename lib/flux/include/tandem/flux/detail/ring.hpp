#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <memory>
#include <utility>

#include "tandem/flux/demand.hpp"

namespace tandem::flux::detail {

/// A queue from one producer to one consumer. The producer never checks for room: demand keeps it
/// within the capacity. Storage is allocated by the first push, and for a capacity of 1 never.
/// `Gap` bytes keep the consumer's fields, and what comes before them, off the producer's cache
/// line.
template <class T, std::size_t Gap = 1>
class Ring {
 public:
  explicit Ring(Demand capacity)
      : written_{nullptr, std::bit_ceil(static_cast<std::size_t>(capacity)) - 1} {}
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring() {
    clear();
    if (written_.cells != &only_cell_) delete[] written_.cells;
  }

  template <std::memory_order Order = std::memory_order_release>
  void push(T&& item) {
    if (written_.cells == nullptr) {
      written_.cells = written_.mask == 0 ? &only_cell_ : new Cell[written_.mask + 1];
    }
    const std::size_t tail = tail_.load(std::memory_order_relaxed);
    std::construct_at(std::addressof(written_[tail]), std::move(item));
    tail_.store(tail + 1, Order);
  }

  // The rest is for the consumer.

  bool empty() {
    if (head_ != known_tail_) return false;
    known_tail_ = tail_.load();
    if (head_ == known_tail_) return true;
    read_ = written_;
    return false;
  }

  /// The items that `empty()` has seen and that are still there.
  Demand known() const { return static_cast<Demand>(known_tail_ - head_); }

  /// Only after `empty()` was false.
  T pop() {
    T* front = std::addressof(read_[head_++]);
    T item = std::move(*front);
    std::destroy_at(front);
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

  struct Storage {
    Cell* cells;
    std::size_t mask;

    T& operator[](std::size_t position) const { return cells[position & mask].item; }
  };

  std::size_t head_ = 0;
  std::size_t known_tail_ = 0;
  Storage read_{};
  [[maybe_unused]] char gap_[Gap];
  Storage written_;
  std::atomic<std::size_t> tail_{0};
  Cell only_cell_;
};

/// A prefetch is allocated in one piece, so it has a limit.
inline constexpr Demand max_prefetch = Demand{1} << 24;

}  // namespace tandem::flux::detail
