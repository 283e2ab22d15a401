#pragma once

#include <gtest/gtest.h>
#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

#include "catalogue.hpp"
#include "tandem/flux/schedulers/thread_pool.hpp"

namespace tandem::flux::test {

using namespace std::chrono_literals;

/// Whether `condition` comes true within 20 s.
inline bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 20s;
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(20us);
  }
  return condition();
}

/// Runs both at as nearly the same moment as can be had.
inline void race(const std::function<void()>& one, const std::function<void()>& other) {
  std::atomic<int> ready{0};
  const auto line_up = [&ready] {
    ++ready;
    for (int spins = 0; ready != 2 && spins < 100'000; ++spins) {
    }
  };
  const std::jthread thread([&] {
    line_up();
    other();
  });
  line_up();
  one();
}

inline Ints first_numbers(int count) {
  Ints numbers(count);
  for (int i = 0; i < count; ++i) numbers[i] = i;
  return numbers;
}

}  // namespace tandem::flux::test
