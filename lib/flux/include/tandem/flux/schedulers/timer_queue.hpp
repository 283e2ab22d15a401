#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tandem/flux/scheduler.hpp"

namespace tandem::flux {

/// Tasks by due time, and then by arrival, for a scheduler to keep. Not thread-safe. It is a binary
/// heap in which each task knows its place, so that a cancelled timer leaves at once.
class TimerQueue {
 public:
  bool empty() const { return heap_.empty(); }

  /// TimePoint::max() when empty.
  TimePoint next_due() const { return empty() ? TimePoint::max() : heap_.front().due; }

  void push(Task& task, TimePoint due) {
    heap_.emplace_back();
    task.links.queue = this;
    settle(heap_.size() - 1, {due, arrivals_++, &task});
  }

  /// The earliest task that is due at `now`, or null.
  Task* pop_due(TimePoint now) {
    if (empty() || heap_.front().due > now) return nullptr;
    Task* task = heap_.front().task;
    remove(*task);
    return task;
  }

  /// False if the task is not in this queue.
  bool remove(Task& task) {
    if (task.links.queue != this) return false;
    task.links.queue = nullptr;
    const Entry last = heap_.back();
    heap_.pop_back();
    if (last.task != &task) settle(task.links.position, last);
    return true;
  }

 private:
  struct Entry {
    TimePoint due;
    std::uint64_t arrival;
    Task* task;

    bool before(const Entry& other) const {
      return due != other.due ? due < other.due : arrival < other.arrival;
    }
  };

  /// Moves the hole up or down to where `entry` belongs.
  void settle(std::size_t hole, const Entry& entry) {
    while (hole > 0 && entry.before(heap_[(hole - 1) / 2])) {
      place(hole, heap_[(hole - 1) / 2]);
      hole = (hole - 1) / 2;
    }
    for (std::size_t child = 2 * hole + 1; child < heap_.size(); child = 2 * hole + 1) {
      if (child + 1 < heap_.size() && heap_[child + 1].before(heap_[child])) ++child;
      if (!heap_[child].before(entry)) break;
      place(hole, heap_[child]);
      hole = child;
    }
    place(hole, entry);
  }

  void place(std::size_t position, const Entry& entry) {
    heap_[position] = entry;
    entry.task->links.position = position;
  }

  std::vector<Entry> heap_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace tandem::flux
