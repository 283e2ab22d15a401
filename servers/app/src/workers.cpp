#include "tandem/app/workers.hpp"

#include <system_error>

#include "tandem/flux/block.hpp"
#include "tandem/flux/operators/subscribe_on.hpp"
#include "tandem/flux/schedulers/thread_pool.hpp"
#include "tandem/flux/sources/just.hpp"

namespace tandem::app {

std::unique_ptr<flux::Scheduler> make_worker_pool(const Application& app) {
  auto pool = std::make_unique<flux::ThreadPool>(flux::PoolOptions{.threads = app.spec().pool});
  try {
    flux::just(flux::Unit{}) | flux::subscribe_on(*pool) | flux::block();
  } catch (const flux::RejectedError&) {
    throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
  }
  return pool;
}

}  // namespace tandem::app
