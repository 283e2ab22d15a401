#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tandem/load/result.hpp"
#include "tandem/spec/load.hpp"

namespace tandem::load {

struct Progress {
  Duration elapsed{};  ///< From the window's start, so negative in the warm-up.
  std::uint64_t ok = 0;
  std::uint64_t errors = 0;
};

/// How the caller steers and follows a run. All is optional. The callbacks run on the calling
/// thread, which makes no load, so they may take their time.
struct Control {
  const std::atomic<bool>* stop = nullptr;  ///< Once set, the run ends with what it has.
  std::vector<int> cpus;                    ///< For the threads that make the load.
  bool is_turn = false;  ///< The caller evens out waves, so a short window is no problem.
  std::function<void()> on_window_start;
  std::function<void()> on_window_end;  ///< Follows each `on_window_start`, also after a stop.
  std::function<void(const Progress&)> on_progress;  ///< A few times a second.
  std::function<void()> on_wait;                     ///< As often, while ranks get ready.
  std::function<void(const Capacity::Step&)> on_capacity_step;

  bool stopped() const { return stop != nullptr && stop->load(); }
};

/// Makes the load with the native engine, or with `find_capacity` searches for the highest rate
/// that meets the objective. A search calls the window's callbacks for each rate that it tries, and
/// returns the result of the best. With a warm-up, closed load opens its connections spread over
/// the first half of it. Raises the soft limit on open files. Throws UsageError before any load.
/// With a launcher, its ranks make the load: see rank.hpp.
Result run(const spec::LoadSpec& given, const Control& control = {});

/// `spec` with the file of `--replay` read, if it names one and that is still to do. `run` calls
/// it too. Throws UsageError.
spec::LoadSpec with_recording(spec::LoadSpec spec);

/// For a warm-up that leaves the recording whole: a mix of its GET requests, at about its pace.
spec::LoadSpec rehearsal_of(spec::LoadSpec spec);

/// The bytes of the first request that `run` would send.
std::string first_request(const spec::LoadSpec& spec);

/// The threads that `run` would use, given so many CPUs of its own (0: it shares the machine).
std::size_t threads_of(const spec::LoadSpec& spec, std::size_t own_cpus = 0);
/// The descriptors that the generator's process needs.
std::size_t open_files_needed(const spec::LoadSpec& spec);
/// Raises the soft limit, and throws UsageError if the hard one is too low.
void require_open_files(const spec::LoadSpec& spec);

}  // namespace tandem::load
