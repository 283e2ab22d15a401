#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "probe.hpp"
#include "tandem/flux/sources/create.hpp"

namespace tandem::flux::test {

/// Any synchronous publisher, still synchronous, so that fused chains can be built at run time.
struct Fused : detail::Source<Counted, false, true> {
  struct Cursor {
    std::function<bool(const std::function<bool(Counted&&)>&, const std::function<bool()>&)> drain;
    std::function<bool()> finished;
  };

  std::function<Cursor()> cursor;
};

/// A source or an operator, and what it does to a plain list.
struct Entry {
  std::string name;
  std::function<Ints(Ints)> model;
  std::function<Items(Items, Scheduler&)> apply;
  std::function<Fused(Fused)> fuse = {};  // where it keeps a chain synchronous
  bool ordered = true;
  bool passes_errors = true;
};

/// Every source and operator. A source is wrapped so that it replays its input.
const std::vector<Entry>& catalogue();

Fused fused_list(const Ints& values);
Items erased(const Fused& source);
Items list_of(const Ints& values);

/// Gives each item in a task of its own.
Items spaced(Items source, Scheduler& scheduler);
Items then_failing(Items source);
Items sorted(Items source);

/// Counts the subscriptions to a source that have started, and those that have not yet ended.
class Watch {
  struct Counts {
    std::atomic<int> started{0};
    std::atomic<int> open{0};
    std::atomic<Demand> requested{0};
  };

  // Shared with the pipelines, which may outlive the test on other threads.
  std::shared_ptr<Counts> counts_ = std::make_shared<Counts>();

 public:
  Items over(Items source) const;

  const std::atomic<int>& started = counts_->started;
  const std::atomic<int>& open = counts_->open;
  const std::atomic<Demand>& requested = counts_->requested;
};

/// A source that a test feeds by hand, once it has been subscribed to.
struct Manual : Watch {
  std::shared_ptr<FluxSink<Counted>> sink;

  Items source();
};

}  // namespace tandem::flux::test
