#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "tandem/app/predicate.hpp"
#include "tandem/app/reply.hpp"
#include "tandem/app/route_index.hpp"

namespace tandem::app {

/// What the connection must know before it calls a handler.
enum class Handling : std::uint8_t {
  /// The request's body is read and dropped first, and earlier replies are sent first.
  normal,
  /// The handler takes no time, so its reply can share a write with earlier pipelined ones.
  instant,
  /// The handler reads the body itself.
  reads_body,
};

/// 405 with `Allow` where the path has routes for other methods, and otherwise 404.
Reply no_route_reply(const Request& request);

/// Routes in the order added; the first that matches takes the request. `Side` is a style of
/// handler: its `Exchange`, its `Result`, and `answer(Exchange&, Reply)`. Once built, a router may
/// be used from any number of threads.
template <class Side>
class Router {
 public:
  using Exchange = typename Side::Exchange;
  using Result = typename Side::Result;
  using Handler = std::function<Result(Exchange&)>;
  /// Answers the request itself, or calls `next`.
  using Filter = std::function<Result(Exchange&, const Handler& next)>;

  struct Route {
    Predicate when;
    Handler handler;
    Handling handling;
  };

  Router& add(Predicate when, Handler handler, Handling handling = Handling::normal) {
    index_.add(when, routes_.size());
    routes_.push_back({std::move(when), std::move(handler), handling});
    return *this;
  }

  /// For `Reply reply_to(const Request&)`, which never waits and so is the same on either side.
  template <class F>
  Router& add_reply(Predicate when, F reply_to, Handling handling = Handling::normal) {
    return add(std::move(when), answering(std::move(reply_to)), handling);
  }

  /// Adds the routes of `inner`, with its filters, under the conditions of `outer`.
  Router& nest(const Predicate& outer, const Router& inner) {
    for (const Route& route : inner.routes_) {
      add(route.when.inside(outer), route.handler, route.handling);
    }
    return *this;
  }

  /// Puts `filter` around the routes so far, their earlier filters, and the 404 and 405 replies.
  Router& filter(const Filter& filter) {
    for (Route& route : routes_) wrap(route, filter);
    wrap(no_route_, filter);
    return *this;
  }

  /// The same routes for another side, each made by `convert(Route)`.
  template <class Other, class Convert>
  Router<Other> adapt(Convert convert) const {
    Router<Other> other;
    for (const Route& route : routes_) {
      auto [when, handler, handling] = convert(route);
      other.add(std::move(when), std::move(handler), handling);
    }
    other.no_route_ = convert(no_route_);
    return other;
  }

  const Route& match(Request& request) const {
    std::size_t first = routes_.size();
    index_.candidates(request.target.segments, [&](std::size_t route) {
      const Predicate& when = routes_[route].when;
      if (route < first && when.matches_method(request.head->method) &&
          when.matches_rest(request)) {
        first = route;
      }
    });
    if (first == routes_.size()) return refuse(request);
    routes_[first].when.bind(request);
    return routes_[first];
  }

 private:
  template <class>
  friend class Router;

  const Route& refuse(Request& request) const {
    request.variables.clear();
    request.allowed_methods.clear();
    std::set<std::size_t> in_order;
    index_.candidates(request.target.segments, [&](std::size_t route) { in_order.insert(route); });
    for (const std::size_t route : in_order) {
      if (routes_[route].when.matches_rest(request)) routes_[route].when.offer(request);
    }
    return no_route_;
  }

  template <class F>
  static Handler answering(F reply_to) {
    return [reply_to = std::move(reply_to)](Exchange& exchange) {
      return Side::answer(exchange, reply_to(exchange.request()));
    };
  }

  static void wrap(Route& route, const Filter& filter) {
    route.handler = [filter, next = std::move(route.handler)](Exchange& exchange) {
      return filter(exchange, next);
    };
    if (route.handling == Handling::instant) route.handling = Handling::normal;
  }

  std::vector<Route> routes_;
  RouteIndex index_;
  Route no_route_{path("/**"), answering(no_route_reply), Handling::instant};
};

}  // namespace tandem::app
