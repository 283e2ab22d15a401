#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "tandem/spec/backend.hpp"
#include "tandem/spec/reading/service_reader.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec {
namespace {

using namespace document;

constexpr std::size_t max_bindings = 100;
constexpr std::uint64_t max_partitions = 256;
constexpr std::uint64_t max_prefetch = 65'535;
constexpr std::uint64_t max_attempts = 100;

std::span<const Value> named_tables(const Value& root, std::string_view key) {
  const Value* tables = root.find(key);
  if (!tables) return {};
  for (const Value& table : tables->entries()) {
    if (table.is_scalar()) table.refuse(fmt::format("a {0} has a name, as in [{0}.orders]", key));
    blaming(table, [&] { check_messaging_name(table.key); });
  }
  if (tables->items.size() > max_bindings) {
    tables->refuse(fmt::format("more than the limit of {}", max_bindings));
  }
  return tables->entries();
}

bool suits_consumer(const Step& step) {
  static constexpr std::array keys = {step::Cpu::key,   step::Wait::key, step::Block::key,
                                      step::Use::key,   step::Call::key, step::Parallel::key,
                                      step::Repeat::key};
  return std::ranges::count(keys, name_of(step)) != 0;
}

void read_binding(Reader& reader, const Value& table, Service& service) {
  Binding& binding = service.bindings.emplace_back(Binding{.name = table.key});
  BindingWork work;
  reader.apply(table,
               {{"input", "NAME", "", set_messaging_name(binding.input)},
                {"output", "NAME", "", set_messaging_name(binding.output)},
                {"group", "NAME", "", set_messaging_name(binding.group)},
                {"concurrency", "N", "", set_count(binding.concurrency, 1, max_prefetch)},
                {"prefetch", "N", "", set_count(binding.prefetch, 1, max_prefetch)},
                {"attempts", "N", "", set_count(binding.attempts, 1, max_attempts)},
                {"backoff", "DURATION", "", set_step_duration(binding.backoff)},
                {"every", "DURATION", "", set_step_duration(binding.every)},
                {"size", "SIZE", "", set_message_size(work.size)}},
               {"route", "steps"});
  if (const Value* route = table.find("route")) binding.route = read_path(reader, *route);
  if (binding.input.empty() && binding.output.empty() && binding.route.empty()) {
    table.refuse("a binding needs an input, an output or a route");
  }
  for (const std::string_view key : {"every", "size"}) {
    const Value* entry = table.find(key);
    if (entry && !binding.input.empty()) entry->refuse("is for a supplier, which has no input");
  }
  if (binding.concurrency > 1 && service.partitions.contains(binding.input)) {
    table.require("concurrency").refuse("a partition keeps its order, so it takes one at a time");
  }
  const Value* steps = table.find("steps");
  if (!steps) return;
  work.steps = read_steps(reader, *steps, service.resources);
  for_each_step(work.steps, [steps](const Step& step) {
    if (suits_consumer(step)) return;
    steps->refuse("a binding's steps are cpu, wait, block, use, call, parallel and repeat");
  });
  if (binding.group.empty()) binding.group = binding.name;
  service.binding_work[binding.name] = std::move(work);
}

/// Repeats are counted, so no message may reach a binding twice by design.
void check_paths(const Service& service, const std::string& destination, const Value& tables,
                 std::set<std::string>& reached) {
  std::set<std::string> groups;
  for (const Binding* binding : bindings_reading(service, destination)) {
    const Value& table = tables.require(binding->name);
    if (!groups.insert(binding->group).second) {
      table.refuse("another binding with steps has this input and group; raise its concurrency");
    }
    if (!reached.insert(binding->name).second) {
      table.refuse("one message would reach this binding twice, by a circle or by two paths");
    }
    check_paths(service, binding->output, tables, reached);
  }
}

void check_every_send_is_read(const Value& root, const Service& service) {
  std::vector<std::string> inputs;
  for (const Binding& binding : service.bindings) {
    if (!service.binding_work.contains(binding.name)) {
      root.require("binding").require(binding.name).refuse("has no steps; for no work, give []");
    }
    if (!binding.input.empty()) inputs.push_back(binding.input);
  }
  for (const ServedRoute& route : service.routes) {
    for (const step::Send* send : steps_of<step::Send>(route.steps)) {
      const std::string& name = send->destination;
      if (std::ranges::count(inputs, name) != 0) continue;
      throw Mistake({}, fmt::format("{} sends to \"{}\", which is no binding's input{}", route.path,
                                    name, text::nearest_hint(name, inputs)));
    }
  }
}

void read_bindings(Reader& reader, const Value& root, Service& service) {
  for (const Value& table : named_tables(root, "destination")) {
    std::size_t count = 1;
    reader.apply(table, {{"partitions", "N", "", set_count(count, 1, max_partitions)}});
    if (count > 1) service.partitions[table.key] = count;
  }
  for (const Value& table : named_tables(root, "binding")) read_binding(reader, table, service);
  for (const Binding& binding : service.bindings) {
    std::set<std::string> reached;
    check_paths(service, binding.input, root.require("binding"), reached);
  }
}

void check_messaging(Reader& reader, const Value& root, const Arm& arm, std::string_view metric,
                     const LoadSpec& load) {
  if (arm.kind != Arm::Kind::model) return;
  const Service& service = arm.server.service;
  check_every_send_is_read(root, service);
  if (arm.kill_consumer) {
    const Value& entry = root.require("arm").require(arm.name).require("kill_consumer");
    std::vector<std::string_view> brokers;
    for (const BinderKind& binder : reader.backends().binders) {
      if (binder.url_variable) brokers.push_back(binder.name);
    }
    if (service.binding_work.empty() || std::ranges::count(brokers, arm.server.binder) == 0) {
      entry.refuse(
          fmt::format(R"(needs bindings and binder = "{}", whose queues outlive a process)",
                      fmt::join(brokers, R"(" or ")")));
    }
    if (load.duration && arm.kill_consumer >= load.duration) {
      entry.refuse("must be inside the load's duration");
    }
  }
  if (service.binding_work.empty() && metric == "delivery") {
    throw Mistake({}, "the metric delivery needs a send step and a [binding.NAME]");
  }
  if (!service.binding_work.empty() && (arm.keep_running || load.find_capacity)) {
    root.require("binding").refuse(
        "cannot go with keep_running or a capacity search, which carry a backlog into the next "
        "window");
  }
}

}  // namespace

void add_messaging(BackendRegistry& registry) {
  // With this one there is no queue: each hop is a request that waits for the rest of the chain.
  registry.binders.push_back({"http"});
  registry.tables.insert(registry.tables.end(), {"binding", "destination"});
  registry.readers.push_back(read_bindings);
  registry.checks.push_back(check_messaging);
}

}  // namespace tandem::spec
