#pragma once

#include <memory>
#include <utility>

#include "tandem/flux/detail/unicast_source.hpp"
#include "tandem/flux/flux.hpp"
#include "tandem/flux/sources/create.hpp"
#include "tandem/flux/subscription.hpp"

namespace tandem::flux {

/// A pipeline with both ends open: a Subscriber of In, for one publisher, and a Flux of Out, for
/// one subscriber. Either may come first. Demand and cancellation pass through. Copies share it.
template <class In, class Out>
class Processor : public Flux<Out> {
 public:
  /// `transform` is an operator, such as `filter(f)`, or a function from a publisher to another.
  template <class F>
  explicit Processor(Operator<F> transform)
      : Processor(std::make_shared<detail::Emitter<In>>(), std::move(transform)) {}

  template <std::invocable<Flux<In>> F>
  explicit Processor(F transform) : Processor(Operator<F>{std::move(transform)}) {}

  /// A second subscription is cancelled (rule 2.5).
  void on_subscribe(const Subscription& upstream) const {
    const Error taken = detail::attempt([&] {
      upstream_.on_cancel([upstream] { upstream.cancel(); });
      upstream_.on_request([upstream](Demand n) { upstream.request(n); });
    });
    if (taken) upstream.cancel();
  }

  void on_next(In item) const { upstream_.next(std::move(item)); }
  void on_error(Error error) const { upstream_.error(std::move(error)); }
  void on_complete() const { upstream_.complete(); }

 private:
  template <class F>
  Processor(const std::shared_ptr<detail::Emitter<In>>& emitter, Operator<F> transform)
      : Flux<Out>(Flux<In>(detail::UnicastSource<In>(emitter)) | std::move(transform)),
        upstream_(emitter) {}

  FluxSink<In> upstream_;
};

}  // namespace tandem::flux
