#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "tandem/spec/binding.hpp"
#include "tandem/spec/load_request.hpp"
#include "tandem/spec/units.hpp"

// A service, described once. Every server model interprets these same values.
namespace tandem::spec {

/// How long a step takes: drawn anew for each request.
struct Time {
  Duration mean{};
  bool exponential = false;
  double slow_share = 0;  ///< This share of the draws takes `slow` instead.
  Duration slow{};
};

struct Step;
using Steps = std::vector<Step>;

namespace step {

struct Cpu {
  Time time;
};

struct Wait {
  Time time;
};

/// A library call that holds its thread. With `offload`, a loop hands it to another thread.
struct Block {
  Time time;
  bool offload = false;
};

struct Use {
  std::size_t resource = 0;  ///< Index into `Service::resources`.
  Time time;
};

/// An HTTP request to the backend. The step's `fail_share` applies to each attempt.
struct Call {
  Time time;
  std::optional<Duration> timeout;  ///< For each attempt.
  unsigned retries = 0;
  bool fallback = false;         ///< Go on, rather than fail, when the last attempt fails.
  std::optional<Duration> poll;  ///< Ask again after this pause until `done_after` has passed.
  Duration done_after{};
};

/// One prepared statement in PostgreSQL. Its rows are read and dropped.
struct Query {
  Time time;  ///< How long the database sleeps, where there is no `sql`.
  std::string sql;
  std::vector<std::vector<TextPart>> params;
};

/// A message to a destination. The step ends once the message is safe.
struct Send {
  std::string destination;
  std::uint64_t size = 16;
};

struct Parallel {
  std::vector<Steps> branches;
};

struct Reply {
  std::uint64_t size = 0;
};

/// Server-sent events; `size` is the data of each.
struct Stream {
  std::uint64_t items = 0;
  Duration interval{};
  std::uint64_t size = 16;
};

struct Write {
  std::uint64_t size = 0;
};

struct Flush {};

}  // namespace step

struct Step {
  std::variant<step::Cpu, step::Wait, step::Block, step::Use, step::Call, step::Parallel,
               step::Reply, step::Stream, step::Write, step::Flush, step::Query, step::Send>
      action;
  double fail_share = 0;  ///< This share of the runs fails once its time has passed.
};

/// The reader guarantees: `reply` and `stream` come only last and never after `write` or `flush`,
/// and no branch of `parallel` holds any of the four. With none, the reply is empty.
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
  std::map<std::string, BindingWork> stages;  ///< By the name of the binding.
  Partitions partitions;
};

/// The bindings with steps that have this input.
std::vector<const Binding*> stages_reading(const Service& service, std::string_view destination);
/// Where these steps send.
std::set<std::string> destinations_of(const Steps& steps);
bool uses_messaging(const Service& service);

}  // namespace tandem::spec
