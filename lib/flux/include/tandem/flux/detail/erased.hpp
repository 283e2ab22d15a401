#pragma once

#include <atomic>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "tandem/flux/detail/connect.hpp"

namespace tandem::flux::detail {

template <class T>
class Receiver {
 public:
  virtual void on_next(T&& item) noexcept = 0;
  virtual void on_error(Error error) noexcept = 0;
  virtual void on_complete() noexcept = 0;
  virtual RefCount& ref_count() noexcept = 0;

 protected:
  ~Receiver() = default;
};

/// Presents any receiver as a Receiver<T>.
template <class T, class R>
class ReceiverFor final : public Receiver<T> {
 public:
  explicit ReceiverFor(R& out) : out_(out) {}

  void on_next(T&& item) noexcept override { out_.on_next(std::move(item)); }
  void on_error(Error error) noexcept override { out_.on_error(std::move(error)); }
  void on_complete() noexcept override { out_.on_complete(); }
  RefCount& ref_count() noexcept override { return out_.ref_count(); }

 private:
  R& out_;
};

class AnyOperation {
 public:
  virtual ~AnyOperation() = default;
  virtual void start() noexcept = 0;
  virtual void request(Demand n) noexcept = 0;
  virtual void cancel() noexcept = 0;
  virtual bool pulls() const noexcept = 0;
};

template <class S>
class AnyOperationFor final : public AnyOperation {
 public:
  AnyOperationFor(S source, Receiver<ItemOf<S>>& out)
      : operation_(detail::connect(std::move(source), out)) {}

  void start() noexcept override { operation_.start(); }
  void request(Demand n) noexcept override { operation_.request(n); }
  void cancel() noexcept override { operation_.cancel(); }
  bool pulls() const noexcept override { return detail::pulls(operation_); }

 private:
  OperationOf<S, Receiver<ItemOf<S>>> operation_;
};

/// A reference to any function `bool(T&&)`.
template <class T>
class SinkRef {
 public:
  template <class F>
  explicit SinkRef(F* sink)
      : sink_(sink),
        call_([](void* f, T&& item) { return (*static_cast<F*>(f))(std::move(item)); }) {}

  bool operator()(T&& item) const { return call_(sink_, std::move(item)); }

 private:
  void* sink_;
  bool (*call_)(void*, T&&);
};

/// An erased publisher. If `most_items()` is not unbounded, `emit_all(sink)` gives all its items to
/// `bool sink(Item&&)` at once, unless that returns false, and throws its error.
template <class S>
concept EmitsAll =
    requires(S source, SinkRef<ItemOf<S>> sink) { std::move(source).emit_all(sink); };

/// A shared, immutable publisher of T, of any type.
template <class T>
class AnySource {
 public:
  AnySource() = default;

  template <PublisherOf<T> S>
  explicit AnySource(S source) : node_(new NodeFor<S>(std::move(source))) {}

  AnySource(const AnySource& other) : node_(other.node_) {
    if (node_ != nullptr) node_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  AnySource(AnySource&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  AnySource& operator=(AnySource other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~AnySource() {
    if (node_ == nullptr) return;
    if (node_->unshared() || node_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete node_;
    }
  }

  explicit operator bool() const { return node_ != nullptr; }

  /// The only owner moves the publisher into the operation; others copy it.
  std::unique_ptr<AnyOperation> connect(Receiver<T>& out) && {
    const AnySource self = std::move(*this);
    return self.node_->connect(out);
  }

  Demand most_items() const { return node_ != nullptr ? node_->most_items : 0; }

  bool drainable() const { return node_ == nullptr || node_->drainable; }

  void emit_all(SinkRef<T> sink) && {
    if (node_ != nullptr) node_->emit_all(sink);
  }

 private:
  struct Node {
    virtual ~Node() = default;
    virtual std::unique_ptr<AnyOperation> connect(Receiver<T>& out) = 0;
    virtual void emit_all(SinkRef<T> sink) = 0;
    bool unshared() const { return owners.load(std::memory_order_acquire) == 1; }

    std::atomic<unsigned> owners{1};
    bool drainable = false;
    Demand most_items = unbounded;
  };

  template <class S>
  struct NodeFor final : Node {
    explicit NodeFor(S&& from) : source(std::move(from)) {
      if constexpr (Bounded<S>) this->most_items = source.most_items();
      if constexpr (S::synchronous) this->drainable = true;
      if constexpr (MayDrain<S>) this->drainable = source.drainable();
    }

    void emit_all([[maybe_unused]] SinkRef<T> sink) override {
      if constexpr (S::synchronous) take().cursor().drain(sink, NeverHalted{});
      if constexpr (MayDrain<S>) take().drain_all(sink);
    }

    std::unique_ptr<AnyOperation> connect(Receiver<T>& out) override {
      return std::unique_ptr<AnyOperation>(new AnyOperationFor<S>(take(), out));
    }

    S take() {
      if constexpr (std::is_copy_constructible_v<S>) {
        if (!this->unshared()) return source;
      } else if (taken.exchange(true)) {
        throw std::logic_error("a publisher with move-only parts can be subscribed to only once");
      }
      return std::move(source);
    }

    S source;
    std::atomic<bool> taken{false};
  };

  Node* node_ = nullptr;
};

/// Runs an AnySource. Without one it ends at once, with `error` if there is one.
template <class T, class R>
class ErasedOperation {
 public:
  ErasedOperation(AnySource<T>&& source, R& out, Error error = nullptr)
      : out_(out), error_(std::move(error)) {
    if (source) error_ = attempt([&] { operation_ = std::move(source).connect(out_); });
  }

  void start() { operation_ ? operation_->start() : signal_end(out_, std::move(error_)); }
  bool pulls() const { return !operation_ || operation_->pulls(); }

  void request(Demand n) {
    if (operation_) operation_->request(n);
  }

  void cancel() {
    if (operation_) operation_->cancel();
  }

 protected:
  ReceiverFor<T, R> out_;

 private:
  Error error_;
  std::unique_ptr<AnyOperation> operation_;
};

}  // namespace tandem::flux::detail
