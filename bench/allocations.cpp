#include "allocations.hpp"

#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<bool> counting{false};
std::atomic<std::int64_t> counted{0};
std::atomic<std::int64_t> counted_bytes{0};

void* counted_memory(void* memory, std::size_t size) {
  if (memory == nullptr) throw std::bad_alloc();
  if (counting.load(std::memory_order_relaxed)) {
    ++counted;
    counted_bytes += static_cast<std::int64_t>(size);
  }
  return memory;
}

}  // namespace

void* operator new(std::size_t size) { return counted_memory(std::malloc(size), size); }

void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted_memory(memalign(static_cast<std::size_t>(alignment), size), size);
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }

void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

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
