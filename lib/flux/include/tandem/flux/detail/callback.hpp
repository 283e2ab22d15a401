#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>

#include "tandem/flux/errors.hpp"

namespace tandem::flux::detail {

/// Holds one function, which may be move-only; a small one without an allocation.
template <class... Args>
class Callback {
 public:
  Callback() = default;
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  ~Callback() { reset(); }

  template <class F>
  void set(F f) {
    if constexpr (sizeof(F) <= sizeof(storage_) && alignof(F) <= alignof(void*)) {
      ::new (static_cast<void*>(storage_)) F(std::move(f));
      call_ = [](void* at, Args... args) { (*std::launder(static_cast<F*>(at)))(args...); };
      destroy_ = [](void* at) { std::launder(static_cast<F*>(at))->~F(); };
    } else {
      set([big = std::make_unique<F>(std::move(f))](Args... args) { (*big)(args...); });
    }
  }

  void operator()(Args... args) { call_(storage_, args...); }

  void reset() {
    if (auto destroy = std::exchange(destroy_, nullptr)) destroy(storage_);
  }

 private:
  alignas(void*) std::byte storage_[4 * sizeof(void*)];
  void (*call_)(void*, Args...) = nullptr;
  void (*destroy_)(void*) = nullptr;
};

/// A producer's cancel callback. It runs once if the cancel comes before the producer's own end,
/// even if it is set later, and is destroyed at either.
class CancelHook {
 public:
  template <class F>
  void set(F f) {
    if ((state_.fetch_or(claimed) & claimed) != 0) throw std::logic_error("on_cancel is set twice");
    callback_.set(std::move(f));
    const unsigned state = state_.fetch_or(is_set);
    if ((state & over) != 0) conclude(state);
  }

  /// Each is true for the first call of either.
  bool cancel() { return end(by_cancel); }
  bool finish() { return end(by_finish); }

  bool cancelled() const { return (state_.load() & by_cancel) != 0; }

 private:
  static constexpr unsigned claimed = 1, is_set = 2, by_cancel = 4, by_finish = 8;
  static constexpr unsigned over = by_cancel | by_finish;

  bool end(unsigned how) {
    unsigned state = state_.load();
    do {
      if ((state & over) != 0) return false;
    } while (!state_.compare_exchange_weak(state, state | how));
    if ((state & is_set) != 0) conclude(how);
    return true;
  }

  void conclude(unsigned how) {
    if ((how & by_cancel) != 0) attempt_or_report(callback_);
    callback_.reset();
  }

  std::atomic<unsigned> state_{0};
  Callback<> callback_;
};

}  // namespace tandem::flux::detail
