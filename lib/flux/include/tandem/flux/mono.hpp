#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include "tandem/flux/detail/erased.hpp"
#include "tandem/flux/detail/one_shot.hpp"
#include "tandem/flux/detail/storage.hpp"
#include "tandem/flux/sources/just.hpp"

namespace tandem::flux {
namespace detail {

template <class T, class R>
class MonoOperation : public ErasedOperation<T, R> {
  using Base = ErasedOperation<T, R>;

 public:
  MonoOperation(std::optional<T>&& value, AnySource<T>&& source, Error error, R& out)
      : Base(std::move(source), out, std::move(error)), value_(std::move(value)) {}

  void start() { value_ ? shot_.offer(this->out_, std::move(*value_)) : Base::start(); }
  void request(Demand n) { value_ ? shot_.request(this->out_) : Base::request(n); }
  void cancel() { value_ ? shot_.cancel() : Base::cancel(); }

 private:
  std::optional<T> value_;
  OneShot<T> shot_;
};

}  // namespace detail

/// Any publisher of at most one T. One made from `just(value)` is ready: it holds the value inline,
/// so making, moving, testing and taking it need no allocation and no atomics. Any other costs what
/// a Flux does.
template <class T = Unit>
class Mono : public detail::Source<T, true> {
 public:
  /// Completes without an item.
  Mono() = default;

  template <class S>
    requires(!std::same_as<S, Mono> && Publisher<S>)
  Mono(S source) {
    if constexpr (!PublisherOf<S, T>) {
      static_assert(detail::never_true<S>, "flux: the pipeline's item type is not this Mono's");
    } else if constexpr (!S::single) {
      static_assert(detail::never_true<S>,
                    "flux: a Mono has at most one item; use next(), collect_list() or a Flux");
    } else if constexpr (std::same_as<S, detail::Just<T, 1>>) {
      value_.emplace(std::move(source.items[0]));
    } else {
      source_ = detail::AnySource<T>(std::move(source));
    }
  }

  Mono(detail::Invalid /*reported*/) {}

  static Mono just(T value) {
    Mono mono;
    mono.value_.emplace(std::move(value));
    return mono;
  }

  static Mono empty() { return {}; }

  /// Takes an exception or an Error.
  template <class E>
  static Mono error(E exception) {  // NOLINT(performance-unnecessary-value-param): most E can move
    Mono mono;
    mono.error_ = detail::to_error(std::move(exception));
    return mono;
  }

  /// Whether the value can be had from `value()`, with no subscription.
  bool ready() const { return value_.has_value(); }

  /// Throws std::bad_optional_access unless `ready()`.
  T& value() & { return value_.value(); }
  T&& value() && { return std::move(value_).value(); }

  // The rest is for operators.

  Demand most_items() const { return ready() ? 1 : error_ ? unbounded : source_.most_items(); }

  void emit_all(detail::SinkRef<T> sink) && {
    ready() ? void(sink(std::move(*value_))) : std::move(source_).emit_all(sink);
  }

  template <class R>
  auto connect(R& out) && {
    return detail::MonoOperation<T, R>(std::move(value_), std::move(source_), std::move(error_),
                                       out);
  }

 private:
  std::optional<T> value_;
  detail::AnySource<T> source_;
  Error error_;
  [[no_unique_address]] detail::CopyableLike<T> copyable_;
};

template <Publisher S>
Mono(S) -> Mono<ItemOf<S>>;

}  // namespace tandem::flux
