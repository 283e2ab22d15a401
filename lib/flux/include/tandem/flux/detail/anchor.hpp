#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace tandem::flux::detail {

/// The use count of one block of operations. Whoever calls into an operation holds a use of its
/// anchor, so that no operation is destroyed under a running call.
class Anchor {
 public:
  Anchor(const Anchor&) = delete;
  Anchor& operator=(const Anchor&) = delete;

  void retain() noexcept { uses_.fetch_add(1, std::memory_order_relaxed); }

  /// Fails once the last use has gone.
  bool try_retain() noexcept {
    std::uint32_t uses = uses_.load();
    while (uses != 0 && !uses_.compare_exchange_weak(uses, uses + 1)) {
    }
    return uses != 0;
  }

  void release() noexcept {
    if (uses_.fetch_sub(1, std::memory_order_acq_rel) == 1) on_unused();
  }

 protected:
  explicit Anchor(std::uint32_t uses) : uses_(uses) {}
  virtual ~Anchor() = default;

  void revive(std::uint32_t uses) noexcept { uses_.store(uses); }
  virtual void on_unused() noexcept = 0;

 private:
  std::atomic<std::uint32_t> uses_;
};

/// One use of an anchor.
class Hold {
 public:
  Hold() = default;
  explicit Hold(Anchor& anchor) : anchor_(&anchor) { anchor.retain(); }
  Hold(Hold&& other) noexcept : anchor_(std::exchange(other.anchor_, nullptr)) {}
  Hold& operator=(Hold other) noexcept {
    std::swap(anchor_, other.anchor_);
    return *this;
  }
  ~Hold() {
    if (anchor_ != nullptr) anchor_->release();
  }

  /// Takes over a use that is already counted.
  static Hold adopt(Anchor& anchor) {
    Hold hold;
    hold.anchor_ = &anchor;
    return hold;
  }

  explicit operator bool() const { return anchor_ != nullptr; }

 private:
  Anchor* anchor_ = nullptr;
};

}  // namespace tandem::flux::detail
