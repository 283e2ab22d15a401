#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "tandem/flux/operators/concat_map.hpp"
#include "tandem/flux/operators/hooks.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/operators/take.hpp"
#include "tandem/flux/sources/create_mono.hpp"
#include "tandem/flux/sources/defer.hpp"
#include "tandem/flux/sources/defer_contextual.hpp"
#include "tandem/flux/subscribe.hpp"

namespace tandem::flux {
namespace detail {

/// The resource of one subscription. It is released once, by a subscription that nothing cancels.
template <class Resource, class Release>
class Lease : public std::enable_shared_from_this<Lease<Resource, Release>> {
 public:
  Lease(Release release, Context context)
      : release_(std::move(release)), context_(std::move(context)) {}

  template <class Use>
  auto open(Resource&& resource, Use& use) {
    resource_.emplace(std::move(resource));
    std::optional<ResultOf<Use, Resource&>> body;
    const Error error = attempt([&] { body.emplace(use(*resource_)); });
    meet();
    if (error) std::rethrow_exception(error);
    return std::move(*body);
  }

  bool held() const { return resource_.has_value(); }

  /// The subscription is over. Releases the resource, now or when it comes, if that is still to do.
  void leave(Ending ending) {
    ending_ = ending;
    meet();
  }

  /// Calls `done(Error)` when the release has ended, unless one was started before.
  template <class Done>
  void release(Ending ending, Done done) {
    if (released_.exchange(true)) return;
    auto run = defer([this, ending] {
      if constexpr (std::is_invocable_v<Release&, Resource&, Ending>) {
        return release_(*resource_, ending);
      } else {
        return release_(*resource_);
      }
    });
    launch(std::move(run), Releaser<Done>{this->shared_from_this(), std::move(done)});
  }

 private:
  template <class Done>
  struct Releaser {
    std::shared_ptr<Lease> lease;
    Done done;

    const Context& context() const { return lease->context_; }
    static void on_subscribe(const Subscription& subscription) { subscription.request(unbounded); }
    static void on_next(const auto& /*item*/) {}
    void on_error(const Error& error) { done(error); }
    void on_complete() { done(nullptr); }
  };

  /// The second of `open` and `leave` releases.
  void meet() {
    if (!met_.exchange(true)) return;
    release(ending_, [](const Error& error) {
      if (error) report_unhandled(error);
    });
  }

  Release release_;
  Context context_;
  std::optional<Resource> resource_;
  Ending ending_ = Ending::cancelled;
  std::atomic<bool> met_{false};
  std::atomic<bool> released_{false};
};

/// Holds the end back until the resource is released, and with it the item of a Mono.
template <class T, bool Single, class L>
struct ReleasePlan {
  /// Gives `item` or the end once the release is over.
  struct Wait {
    std::shared_ptr<L> lease;
    Error cause;
    std::optional<T> item;

    void operator()(MonoSink<T> sink) {
      const Ending ending = cause ? Ending::failed : Ending::completed;
      lease->release(ending, [cause = cause, item = std::move(item),
                              sink = std::move(sink)](const Error& error) mutable {
        if (error && cause) report_unhandled(cause);
        if (error || cause) return sink.error(error ? error : cause);
        item ? sink.success(std::move(*item)) : sink.complete();
      });
    }
  };

  using Next = decltype(create_mono<T>(std::declval<Wait>()));
  std::shared_ptr<L> lease;
  ResetOnCopy<std::optional<T>> item = {};

  void absorb(T&& value)
    requires Single
  {
    item.value.emplace(std::move(value));
  }

  bool follows(const Error& /*error*/, bool /*empty*/) const { return lease->held(); }
  Next next(const Error& cause) {
    return create_mono<T>(Wait{lease, cause, std::move(item.value)});
  }
};

}  // namespace detail

/// The publisher that `use(resource&)` returns, for the first item of `acquire`. However that ends,
/// the publisher that `release(resource&)` or `release(resource&, Ending)` returns then runs to its
/// end, once. Completion, an error and the item of a Mono wait for it. An error of the release
/// takes their place; after a cancel it is printed on standard error, as is an error it replaces.
template <Publisher Acquire, class Use, class Release>
auto using_when(Acquire acquire, Use use, Release release) {
  using Resource = ItemOf<Acquire>;
  using Body = detail::ResultOf<Use, Resource&>;
  using Lease = detail::Lease<Resource, Release>;
  static_assert(Publisher<Body>, "flux: the function that uses a resource must return a publisher");
  return defer_contextual([acquire = std::move(acquire), use = std::move(use),
                           release = std::move(release)](Context context) mutable {
    const auto lease = std::make_shared<Lease>(std::move(release), std::move(context));
    auto body = std::move(acquire) | next() |
                map([lease, use = std::move(use)](Resource&& resource) mutable {
                  return lease->open(std::move(resource), use);
                }) |
                concat_map(detail::Identity{});
    return detail::followed<Body::single>(
               std::move(body), detail::ReleasePlan<ItemOf<Body>, Body::single, Lease>{lease}) |
           do_finally([lease](Ending ending) { lease->leave(ending); });
  });
}

}  // namespace tandem::flux
