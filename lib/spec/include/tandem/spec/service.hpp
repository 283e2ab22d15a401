#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tandem/spec/binding.hpp"
#include "tandem/spec/load_request.hpp"
#include "tandem/spec/quantiles.hpp"
#include "tandem/spec/units.hpp"

// A service, described once. Every server model interprets these same values.
namespace tandem::spec {

/// How long a step takes: drawn anew for each request.
struct Time {
  Duration mean{};
  bool exponential = false;
  double slow_share = 0;  ///< This share of the draws takes `slow` instead.
  Duration slow{};
  std::optional<Quantiles> quantiles;  ///< With these, `mean` is theirs.

  /// The time for two draws that are uniform in [0, 1).
  Duration at(double slow_draw, double draw) const {
    if (slow_draw < slow_share) return slow;
    if (quantiles) return quantiles->at(draw);
    return exponential ? std::chrono::round<Duration>(mean * -std::log1p(-draw)) : mean;
  }
};

struct Step;
using Steps = std::vector<Step>;

// `key` names the step in a scenario.
namespace step {

struct Cpu {
  static constexpr std::string_view key = "cpu";
  Time time;
};

struct Wait {
  static constexpr std::string_view key = "wait";
  Time time;
};

/// A library call that holds its thread. With `offload`, a loop hands it to another thread.
struct Block {
  static constexpr std::string_view key = "block";
  Time time;
  bool offload = false;
};

struct Use {
  static constexpr std::string_view key = "use";
  std::size_t resource = 0;  ///< Index into `Service::resources`.
  Time time;
};

/// An HTTP request to the upstream. The step's `fail_share` applies to each attempt.
struct Call {
  static constexpr std::string_view key = "call";
  Time time;
  std::optional<Duration> timeout;  ///< For each attempt.
  unsigned retries = 0;
  bool fallback = false;         ///< Go on, rather than fail, when the last attempt fails.
  std::optional<Duration> poll;  ///< Ask again after this pause until `done_after` has passed.
  Duration done_after{};
  std::uint64_t size = 0;  ///< Of the upstream's reply. With 0 it is a few bytes.
};

/// One prepared statement in the database. Its rows are read and dropped.
struct Query {
  static constexpr std::string_view key = "query";
  Time time;  ///< How long the database sleeps, where there is no `sql`.
  std::string sql;
  std::vector<std::vector<TextPart>> params;
};

/// A message to a destination. The step ends once the message is safe.
struct Send {
  static constexpr std::string_view key = "send";
  std::string destination;
  std::uint64_t size = 16;
};

struct Parallel {
  static constexpr std::string_view key = "parallel";
  std::vector<Steps> branches;
};

/// Runs its steps so many times in turn, each time with new draws.
struct Repeat {
  static constexpr std::string_view key = "repeat";
  std::uint64_t count = 1;
  Steps steps;
};

struct Reply {
  static constexpr std::string_view key = "reply";
  std::uint64_t size = 0;
};

/// Server-sent events; `size` is the data of each.
struct Stream {
  static constexpr std::string_view key = "stream";
  std::uint64_t items = 0;
  Duration interval{};
  std::uint64_t size = 16;
};

struct Write {
  static constexpr std::string_view key = "write";
  std::uint64_t size = 0;
};

struct Flush {
  static constexpr std::string_view key = "flush";
};

}  // namespace step

struct Step {
  std::variant<step::Cpu, step::Wait, step::Block, step::Use, step::Call, step::Parallel,
               step::Reply, step::Stream, step::Write, step::Flush, step::Query, step::Send,
               step::Repeat>
      action;
  double fail_share = 0;  ///< This share of the runs fails once its time has passed.
};

/// The reader guarantees: `reply` and `stream` come only last and never after `write` or `flush`,
/// and no `parallel` or `repeat` holds any of the four. With none, the reply is empty.
struct ServedRoute {
  std::string method = "GET";
  std::string path;  ///< Without the query. A segment in braces matches any one segment.
  Steps steps;
};

struct Resource {
  std::string name;
  std::size_t size = 1;
};

struct Authorisation {
  struct User {
    std::string name;
    std::string password;
    std::vector<std::string> roles;
  };
  struct Rule {
    std::string path;  ///< A route pattern; `/**` at its end matches all below.
    std::string role;  ///< Empty: any known user.
  };
  std::vector<Rule> rules;  ///< The first match decides; a path that matches none is open.
  std::vector<User> users;
  Time lookup;  ///< The wait to find a user.
};

/// The work of a binding whose function is described by steps.
struct BindingWork {
  Steps steps;
  std::uint64_t size = 16;  ///< Of a supplier's messages.
};

struct Service {
  std::vector<ServedRoute> routes;
  std::vector<Resource> resources;
  Authorisation authorisation;
  std::vector<Binding> bindings;
  std::map<std::string, BindingWork> binding_work;  ///< By the name of the binding.
  Partitions partitions;
};

/// The bindings with steps that have this input.
std::vector<const Binding*> bindings_reading(const Service& service, std::string_view destination);
bool uses_messaging(const Service& service);

inline std::string_view name_of(const Step& step) {
  return std::visit([](const auto& action) { return action.key; }, step.action);
}

/// Calls `visit` with each step in the order written, and each before those that it holds.
void for_each_step(const Steps& steps, const auto& visit) {
  for (const Step& step : steps) {
    visit(step);
    if (const auto* parallel = std::get_if<step::Parallel>(&step.action)) {
      for (const Steps& branch : parallel->branches) for_each_step(branch, visit);
    } else if (const auto* repeat = std::get_if<step::Repeat>(&step.action)) {
      for_each_step(repeat->steps, visit);
    }
  }
}

/// The steps of the routes, and then those of the bindings.
void for_each_step(const Service& service, const auto& visit) {
  for (const ServedRoute& route : service.routes) for_each_step(route.steps, visit);
  for (const auto& [name, work] : service.binding_work) for_each_step(work.steps, visit);
}

/// Those of one kind, at any depth, in a list of steps or a service.
template <class Kind>
std::vector<const Kind*> steps_of(const auto& whole) {
  std::vector<const Kind*> found;
  for_each_step(whole, [&found](const Step& step) {
    if (const auto* action = std::get_if<Kind>(&step.action)) found.push_back(action);
  });
  return found;
}

}  // namespace tandem::spec
