#pragma once

#include <any>
#include <memory>
#include <utility>

#include "tandem/flux/detail/ref_count.hpp"

namespace tandem::flux {

/// Values that travel from a subscriber up to its sources, one of each type. It never changes, so
/// copies are cheap and any thread may read it.
class Context {
 public:
  /// A context that also has `value`, in place of any other T.
  template <class T>
  [[nodiscard]] Context with(T value) const {
    Context result;
    result.newest_ = std::make_shared<const Entry>(Entry{std::any(std::move(value)), newest_});
    return result;
  }

  /// Null without a T. The value lives as long as this context or a copy does.
  template <class T>
  const T* get() const {
    for (const Entry* entry = newest_.get(); entry != nullptr; entry = entry->older.get()) {
      if (const T* value = std::any_cast<T>(&entry->value)) return value;
    }
    return nullptr;
  }

 private:
  struct Entry {
    std::any value;
    std::shared_ptr<const Entry> older;
  };

  std::shared_ptr<const Entry> newest_;
};

namespace detail {

inline Context context_in(RefCount& ref_count) {
  const Context* context = ref_count.context();
  return context != nullptr ? *context : Context();
}

/// What an operation sees downstream of it. Only once it has been started.
template <class R>
Context context_of(R& out) {
  return context_in(out.ref_count());
}

}  // namespace detail
}  // namespace tandem::flux
