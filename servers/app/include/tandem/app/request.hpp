#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tandem/app/body_budget.hpp"
#include "tandem/http/head.hpp"
#include "tandem/http/target.hpp"

namespace tandem::app {

/// What a handler is told of a request, in every model. It holds until the reply has ended.
struct Request {
  const http::Head* head = nullptr;
  http::Target target;
  /// The segments that the route's `{name}`s matched.
  std::vector<std::pair<std::string_view, std::string_view>> variables;
  /// Where no route matched: the methods that this path has routes for.
  std::string allowed_methods;
  /// Set by the authorisation filter.
  std::string_view user;
  /// How much of the body a handler may gather within its connection's bound on memory.
  std::size_t may_gather = most_gathered;

  std::optional<std::string_view> header(std::string_view name) const { return head->find(name); }
  /// Throws std::out_of_range if the route has no such variable.
  std::string_view variable(std::string_view name) const;
};

}  // namespace tandem::app
