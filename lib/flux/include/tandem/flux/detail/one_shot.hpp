#pragma once

#include <atomic>
#include <optional>
#include <utility>

namespace tandem::flux::detail {

/// A last item that waits for demand. Whichever of the two comes second sends it, and completes.
template <class T>
class OneShot {
 public:
  template <class R>
  void offer(R& out, T&& item) {
    if (state_.load(std::memory_order_acquire) == wanted) return send(out, std::move(item));
    item_.emplace(std::move(item));
    if (state_.fetch_or(offered) == wanted) send(out, std::move(*item_));
  }

  template <class R>
  void request(R& out) {
    if (state_.fetch_or(wanted) == offered) send(out, std::move(*item_));
  }

  void cancel() { state_.fetch_or(cancelled); }

 private:
  static constexpr unsigned offered = 1, wanted = 2, cancelled = 4;

  template <class R>
  static void send(R& out, T&& item) {
    out.on_next(std::move(item));
    out.on_complete();
  }

  std::atomic<unsigned> state_{0};
  std::optional<T> item_;
};

}  // namespace tandem::flux::detail
