#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "tandem/app/predicate.hpp"

namespace tandem::app {

/// A tree of path segments, so that finding a route costs the same among ten as among thousands.
class RouteIndex {
 public:
  void add(const Predicate& when, std::size_t route) {
    std::size_t node = 0;
    for (const std::string& segment : when.segments) {
      Node& parent = nodes_[node];
      std::size_t& child = http::is_variable(segment) ? parent.variable : parent.literals[segment];
      if (child == none) child = nodes_.size();
      node = child;
      if (node == nodes_.size()) nodes_.emplace_back();
    }
    (when.matches_below ? nodes_[node].below : nodes_[node].here).push_back(route);
  }

  /// Calls `visit(route)`, in no set order, for each route whose pattern may fit `path`.
  template <class Visit>
  void candidates(std::span<const std::string> path, const Visit& visit,
                  std::size_t from = 0) const {
    const Node& node = nodes_[from];
    for (const std::size_t route : node.below) visit(route);
    if (path.empty()) {
      for (const std::size_t route : node.here) visit(route);
      return;
    }
    if (const auto found = node.literals.find(path.front()); found != node.literals.end()) {
      candidates(path.subspan(1), visit, found->second);
    }
    if (node.variable != none) candidates(path.subspan(1), visit, node.variable);
  }

 private:
  static constexpr std::size_t none = 0;  // The root is nobody's child.

  struct Node {
    std::unordered_map<std::string, std::size_t> literals;
    std::size_t variable = none;
    std::vector<std::size_t> here;
    std::vector<std::size_t> below;  ///< Those that end in `**`.
  };

  std::vector<Node> nodes_ = std::vector<Node>(1);
};

}  // namespace tandem::app
