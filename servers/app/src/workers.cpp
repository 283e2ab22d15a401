#include "tandem/app/workers.hpp"

#include "tandem/flux/schedulers/thread_pool.hpp"

namespace tandem::app {

std::unique_ptr<flux::Scheduler> make_worker_pool(const Application& app) {
  return std::make_unique<flux::ThreadPool>(flux::PoolOptions{.threads = app.spec().pool});
}

}  // namespace tandem::app
