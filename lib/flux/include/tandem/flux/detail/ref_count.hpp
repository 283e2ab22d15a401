#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace tandem::flux {
class Context;
}  // namespace tandem::flux

namespace tandem::flux::detail {

/// The reference count of one block of operations. Whoever calls into an operation holds a
/// reference, so that no operation is destroyed under a running call.
class RefCount {
 public:
  RefCount(const RefCount&) = delete;
  RefCount& operator=(const RefCount&) = delete;

  void retain() noexcept { count_.fetch_add(1, std::memory_order_relaxed); }

  /// Fails once the last reference has gone.
  bool try_retain() noexcept {
    std::uint32_t count = count_.load();
    while (count != 0 && !count_.compare_exchange_weak(count, count + 1)) {
    }
    return count != 0;
  }

  void release() noexcept {
    if (count_.fetch_sub(1, std::memory_order_acq_rel) == 1) on_unused();
  }

  /// The context of the block's operations, if they have one. Only while a reference is held.
  virtual const Context* context() noexcept = 0;

 protected:
  explicit RefCount(std::uint32_t count) : count_(count) {}
  virtual ~RefCount() = default;

  void revive(std::uint32_t count) noexcept { count_.store(count); }
  virtual void on_unused() noexcept = 0;

 private:
  std::atomic<std::uint32_t> count_;
};

/// One counted reference.
class Ref {
 public:
  Ref() = default;
  explicit Ref(RefCount& ref_count) : ref_count_(&ref_count) { ref_count.retain(); }
  Ref(Ref&& other) noexcept : ref_count_(std::exchange(other.ref_count_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(ref_count_, other.ref_count_);
    return *this;
  }
  ~Ref() {
    if (ref_count_ != nullptr) ref_count_->release();
  }

  /// Takes over a reference that is already counted.
  static Ref adopt(RefCount& ref_count) {
    Ref ref;
    ref.ref_count_ = &ref_count;
    return ref;
  }

  explicit operator bool() const { return ref_count_ != nullptr; }
  RefCount& operator*() const { return *ref_count_; }

 private:
  RefCount* ref_count_ = nullptr;
};

}  // namespace tandem::flux::detail
