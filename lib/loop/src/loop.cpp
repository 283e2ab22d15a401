#include "tandem/loop/loop.hpp"

namespace tandem::loop {

void Loop::run_soon(std::function<void()> work) {
  struct FunctionTask final : flux::Task {
    explicit FunctionTask(std::function<void()> work) : work(std::move(work)) {}
    void run() noexcept override {
      work();
      delete this;
    }
    void reject(flux::Error) noexcept override { delete this; }
    std::function<void()> work;
  };
  post(*new FunctionTask(std::move(work)));
}

}  // namespace tandem::loop
