#pragma once

#include <cstddef>

#include "tandem/flux/scheduler.hpp"

namespace tandem::flux {

/// Tasks in order of arrival, for a scheduler to keep. Allocates nothing; not thread-safe.
class TaskQueue {
 public:
  bool empty() const { return first_ == nullptr; }
  std::size_t size() const { return size_; }

  void push(Task& task) {
    task.links = {.queue = this, .previous = last_};
    (last_ != nullptr ? last_->links.next : first_) = &task;
    last_ = &task;
    ++size_;
  }

  /// Null when empty.
  Task* pop() {
    Task* task = first_;
    if (task != nullptr) remove(*task);
    return task;
  }

  /// False if the task is not in this queue.
  bool remove(Task& task) {
    Task::Links& links = task.links;
    if (links.queue != this) return false;
    (links.previous != nullptr ? links.previous->links.next : first_) = links.next;
    (links.next != nullptr ? links.next->links.previous : last_) = links.previous;
    links.queue = nullptr;
    --size_;
    return true;
  }

 private:
  Task* first_ = nullptr;
  Task* last_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace tandem::flux
