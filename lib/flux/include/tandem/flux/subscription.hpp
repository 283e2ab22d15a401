#pragma once

#include <atomic>
#include <utility>

#include "tandem/flux/demand.hpp"

namespace tandem::flux {
namespace detail {

/// What Subscription handles point to. It outlives the pipeline for as long as one is left.
class Control {
 public:
  virtual void request(Demand n) noexcept = 0;
  virtual void cancel() noexcept = 0;

  bool ended() const noexcept { return ended_.load(std::memory_order_acquire); }
  void add_handle() noexcept { handles_.fetch_add(1, std::memory_order_relaxed); }
  void drop_handle() noexcept {
    if (handles_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

 protected:
  virtual ~Control() = default;

  std::atomic<bool> ended_{false};

 private:
  std::atomic<unsigned> handles_{1};  // the running pipeline counts as one
};

}  // namespace detail

/// A subscriber's handle on its pipeline. It may be copied, kept for any time and used from any
/// thread; after the end it does nothing. Dropping it does not cancel: a pipeline lives until it
/// ends or is cancelled.
class Subscription {
 public:
  Subscription() = default;
  explicit Subscription(detail::Control& control) : control_(&control) { control.add_handle(); }
  Subscription(const Subscription& other) : control_(other.control_) {
    if (control_ != nullptr) control_->add_handle();
  }
  Subscription(Subscription&& other) noexcept : control_(std::exchange(other.control_, nullptr)) {}
  Subscription& operator=(Subscription other) noexcept {
    std::swap(control_, other.control_);
    return *this;
  }
  ~Subscription() {
    if (control_ != nullptr) control_->drop_handle();
  }

  /// Asks for n more items, which may arrive before it returns, but never inside `on_next`. An n
  /// below 1 cancels, and signals std::invalid_argument.
  void request(Demand n) const {
    if (control_ != nullptr) control_->request(n);
  }

  /// No signal starts afterwards, though one may be under way on another thread.
  void cancel() const {
    if (control_ != nullptr) control_->cancel();
  }

  /// False once completed, failed or cancelled.
  bool active() const { return control_ != nullptr && !control_->ended(); }

 private:
  detail::Control* control_ = nullptr;
};

/// A Subscription that can only cancel.
class Disposable {
 public:
  Disposable() = default;
  explicit Disposable(Subscription subscription) : subscription_(std::move(subscription)) {}

  void dispose() const { subscription_.cancel(); }
  bool disposed() const { return !subscription_.active(); }

 private:
  Subscription subscription_;
};

}  // namespace tandem::flux
