#pragma once

#include <concepts>
#include <new>
#include <type_traits>
#include <utility>

namespace tandem::flux::detail {

/// Room for one T that cannot be moved, filled from a function that returns it.
template <class T>
class LateInit {
 public:
  LateInit() {}
  LateInit(const LateInit&) = delete;
  LateInit& operator=(const LateInit&) = delete;
  ~LateInit() { reset(); }

  template <class Make>
  T& fill(Make&& make) {
    ::new (static_cast<void*>(&value_)) T(make());
    full_ = true;
    return value_;
  }

  void reset() {
    if (std::exchange(full_, false)) value_.~T();
  }

  explicit operator bool() const { return full_; }
  T& operator*() { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }

 private:
  union {
    T value_;
  };
  bool full_ = false;
};

/// State that only a running subscription fills. Only publishers are copied, in which it is still
/// empty, so a copy starts afresh and T need not be copyable.
template <class T>
struct ResetOnCopy {
  ResetOnCopy() = default;
  ResetOnCopy(const ResetOnCopy& /*unused*/) {}
  ResetOnCopy& operator=(const ResetOnCopy&) = delete;

  T value{};
};

/// Containers claim to be copyable even when their elements are not, so this looks inside.
template <class T>
constexpr bool is_copyable() {
  if constexpr (!std::is_copy_constructible_v<T>) {
    return false;
  } else if constexpr (requires { typename T::allocator_type::value_type; }) {
    using Element = typename T::allocator_type::value_type;
    if constexpr (std::same_as<Element, T>) {
      return true;
    } else {
      return is_copyable<Element>();
    }
  } else {
    return true;
  }
}

struct MoveOnly {
  MoveOnly() = default;
  MoveOnly(MoveOnly&&) = default;
  MoveOnly& operator=(MoveOnly&&) = default;
};

struct Copyable {};

/// As a member, makes its class move-only unless T can really be copied.
template <class T>
using CopyableLike = std::conditional_t<is_copyable<T>(), Copyable, MoveOnly>;

}  // namespace tandem::flux::detail
