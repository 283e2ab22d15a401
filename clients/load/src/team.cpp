#include "team.hpp"

#include <algorithm>

#include "tandem/net/limits.hpp"

namespace tandem::load {

Team::Team(Crowd crowd, const spec::LoadSpec& spec, const Target& target, const Clock& clock)
    : crowd_(std::move(crowd)), pollers_(crowd_.threads) {
  crowd_.rank = spec.rank;
  crowd_.script.take_turns(spec.rank, spec.ranks);
  for (std::size_t i = 0; !crowd_.closed && i < crowd_.threads; ++i) {
    const Schedule lane(spec, i * spec.ranks + spec.rank, crowd_.threads * spec.ranks);
    open_load_.lanes.emplace_back(lane, pollers_[i]);
  }
  for (std::size_t i = 0; i < crowd_.threads; ++i) {
    workers_.push_back(std::make_unique<Worker>(crowd_, i, open_load_, target, clock, pollers_[i]));
  }
}

Team::~Team() { halt(); }

void Team::launch(const std::vector<int>& cpus, const std::shared_future<void>& go) {
  for (const auto& worker : workers_) {
    threads_.push_back(std::async(std::launch::async, [&worker, &cpus, go] {
      if (!cpus.empty()) net::pin_this_thread(cpus);
      go.wait();
      worker->run();
    }));
  }
}

bool Team::ended(Duration patience) const {
  const auto until = std::chrono::steady_clock::now() + patience;
  return std::ranges::all_of(threads_, [until](const std::future<void>& thread) {
    return thread.wait_until(until) == std::future_status::ready;
  });
}

void Team::halt() {
  for (const auto& worker : workers_) worker->halt();
}

void Team::add_to(Progress& progress) const {
  for (const auto& worker : workers_) {
    progress.ok += worker->ok_so_far();
    progress.errors += worker->errors_so_far();
  }
}

Result Team::finish(Evidence& evidence) {
  for (std::future<void>& thread : threads_) thread.get();
  Result result;
  for (const auto& worker : workers_) worker->add_to(result, evidence);
  return result;
}

}  // namespace tandem::load
