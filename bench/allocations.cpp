#include "allocations.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<bool> counting{false};
std::atomic<std::int64_t> counted{0};
std::atomic<std::int64_t> counted_bytes{0};

}  // namespace

void* operator new(std::size_t size) {
  if (counting.load(std::memory_order_relaxed)) {
    ++counted;
    counted_bytes += static_cast<std::int64_t>(size);
  }
  void* memory = std::malloc(size == 0 ? 1 : size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace tandem::bench {

Allocations count_allocations(const std::function<void()>& action) {
  counted = 0;
  counted_bytes = 0;
  counting = true;
  action();
  counting = false;
  return {counted, counted_bytes};
}

}  // namespace tandem::bench
