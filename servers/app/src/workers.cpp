#include "tandem/app/workers.hpp"

#include <system_error>

#include "tandem/flux/block.hpp"
#include "tandem/flux/operators/subscribe_on.hpp"
#include "tandem/flux/schedulers/thread_pool.hpp"
#include "tandem/flux/sources/just.hpp"

namespace tandem::app {

namespace {

/// A thread whose connection has closed takes the next, which is cheaper than starting one.
flux::PoolOptions thread_per_task() {
  return {.threads = std::numeric_limits<std::size_t>::max(),
          .queue = 0,
          .idle_timeout = std::chrono::seconds(1)};
}

}  // namespace

WorkerPool::WorkerPool(Application& application, Size size)
    : app(application),
      is_bounded(size == Size::bounded),
      holds_back(is_bounded && app.spec().queue && !app.spec().shed),
      places(app.capacity()),
      context(app.spec().fanout_pool),
      threads(std::make_unique<flux::ThreadPool>(
          is_bounded ? flux::PoolOptions{.threads = app.spec().pool} : thread_per_task())) {
  try {
    if (is_bounded) flux::just(flux::Unit{}) | flux::subscribe_on(*threads) | flux::block();
  } catch (const flux::RejectedError&) {
    throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
  }
}

}  // namespace tandem::app
