#include "tandem/runner/expectation.hpp"

#include <algorithm>
#include <charconv>
#include <random>

#include "tandem/http/route_pattern.hpp"

namespace tandem::runner {
namespace {

/// Mean seconds that one request takes of each thing.
struct Cost {
  double path = 0;
  double cpu = 0;
  double blocked = 0;
  double offloaded = 0;
  double calling = 0;
  double querying = 0;
  double queries = 0;
  std::map<std::size_t, double> held;  ///< By resource, as is the number of leases.
  std::map<std::size_t, double> leases;
  std::size_t calls_at_once = 0;
  bool known = true;

  void add(const Cost& other, double share = 1) {
    for (const auto part : {&Cost::path, &Cost::cpu, &Cost::blocked, &Cost::offloaded,
                            &Cost::calling, &Cost::querying, &Cost::queries}) {
      this->*part += share * other.*part;
    }
    for (const auto& [resource, seconds] : other.held) held[resource] += share * seconds;
    for (const auto& [resource, count] : other.leases) leases[resource] += share * count;
    calls_at_once = std::max(calls_at_once, other.calls_at_once);
    known &= other.known;
  }
};

double in_seconds(spec::Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

double mean_seconds(const spec::Time& time) {
  return (1 - time.slow_share) * in_seconds(time.mean) + time.slow_share * in_seconds(time.slow);
}

bool varies(const spec::Time& time) {
  return time.exponential || time.quantiles || time.slow_share > 0;
}

/// Draws the seconds that steps take where nothing queues.
class PathSampler {
 public:
  /// The mean of the longest branch, which is above the longest mean if times vary.
  double mean_of(const spec::step::Parallel& parallel) {
    constexpr std::size_t most_draws = 100'000;
    double sum = (*this)(parallel);
    double runs = 1;
    for (; varied_ && draws_ < most_draws; ++runs) sum += (*this)(parallel);
    return sum / runs;
  }

  double operator()(const spec::step::Parallel& parallel) {
    double longest = 0;
    for (const spec::Steps& branch : parallel.branches) longest = std::max(longest, draw(branch));
    return longest;
  }
  double operator()(const spec::step::Repeat& repeat) {
    double sum = 0;
    for (std::uint64_t turn = 0; turn < repeat.count; ++turn) sum += draw(repeat.steps);
    return sum;
  }
  double operator()(const auto& step) {
    ++draws_;
    if constexpr (requires { step.time; }) {
      varied_ |= varies(step.time);
      const double slow = uniform();
      return in_seconds(step.time.at(slow, uniform()));
    }
    return 0;
  }

 private:
  double draw(const spec::Steps& steps) {
    double sum = 0;
    for (const spec::Step& step : steps) sum += std::visit(*this, step.action);
    return sum;
  }
  double uniform() { return static_cast<double>(random_() >> 11) * 0x1p-53; }

  std::mt19937_64 random_;
  std::size_t draws_ = 0;
  bool varied_ = false;
};

Cost cost_of(const spec::Steps& steps);

struct StepCost {
  Cost operator()(const spec::step::Cpu& step) const {
    return {.path = mean_seconds(step.time), .cpu = mean_seconds(step.time)};
  }
  Cost operator()(const spec::step::Wait& step) const { return {.path = mean_seconds(step.time)}; }
  Cost operator()(const spec::step::Block& step) const {
    Cost cost{.path = mean_seconds(step.time)};
    (step.offload ? cost.offloaded : cost.blocked) = cost.path;
    return cost;
  }
  Cost operator()(const spec::step::Use& step) const {
    return {.path = mean_seconds(step.time),
            .held = {{step.resource, mean_seconds(step.time)}},
            .leases = {{step.resource, 1}}};
  }
  Cost operator()(const spec::step::Call& step) const {
    const double seconds = mean_seconds(step.time);
    const bool may_time_out =
        step.timeout && (varies(step.time) || *step.timeout <= step.time.mean);
    return {.path = seconds,
            .calling = seconds,
            .calls_at_once = 1,
            .known = !may_time_out && !step.poll};
  }
  Cost operator()(const spec::step::Query& step) const {
    const double seconds = mean_seconds(step.time);
    return {.path = seconds, .querying = seconds, .queries = 1, .known = step.sql.empty()};
  }
  Cost operator()(const spec::step::Send&) const { return {.known = false}; }
  Cost operator()(const spec::step::Parallel& step) const {
    Cost total;
    std::size_t calls = 0;
    for (const spec::Steps& branch : step.branches) {
      const Cost cost = cost_of(branch);
      total.add(cost);
      calls += cost.calls_at_once;
    }
    total.path = PathSampler().mean_of(step);
    total.calls_at_once = calls;
    return total;
  }
  Cost operator()(const spec::step::Repeat& step) const {
    Cost total;
    total.add(cost_of(step.steps), static_cast<double>(step.count));
    return total;
  }
  Cost operator()(const spec::step::Stream& step) const {
    const auto gaps = static_cast<double>(std::max<std::uint64_t>(step.items, 1) - 1);
    return {.path = gaps * in_seconds(step.interval)};
  }
  /// Writing costs what the kernel asks, which no step states.
  Cost operator()(const spec::step::Reply&) const { return {}; }
  Cost operator()(const spec::step::Write&) const { return {}; }
  Cost operator()(const spec::step::Flush&) const { return {}; }
};

Cost cost_of(const spec::Steps& steps) {
  Cost total;
  for (const spec::Step& step : steps) {
    total.add(std::visit(StepCost{}, step.action));
    const auto* call = std::get_if<spec::step::Call>(&step.action);
    total.known &=
        step.fail_share == 0 || (call != nullptr && call->fallback && call->retries == 0);
  }
  return total;
}

bool matches(const spec::ServedRoute& route, std::string_view method, std::string_view path) {
  const http::RoutePattern pattern(route.method, route.path);
  http::Target target;
  return pattern.matches_method(method) && http::parse_written_path(path, target) &&
         pattern.matches_path(target);
}

std::optional<double> number_after(std::string_view prefix, std::string_view path) {
  if (!path.starts_with(prefix)) return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(path.begin() + prefix.size(), path.end(), number);
  return error == std::errc() && end == path.end() ? std::optional(number) : std::nullopt;
}

Cost cost_of(const spec::RequestSpec& request, const spec::Service& service) {
  const std::string path = request.path.substr(0, request.path.find('?'));
  for (const spec::ServedRoute& route : service.routes) {
    if (matches(route, request.method, path)) return cost_of(route.steps);
  }
  if (const auto ms = number_after("/delay/", path)) return {.path = *ms / 1e3};
  if (const auto us = number_after("/cpu/", path)) return {.path = *us / 1e6, .cpu = *us / 1e6};
  return {.known = path == "/plaintext" || path == "/json"};
}

Cost cost_of_mix(const spec::LoadSpec& load, const spec::Service& service) {
  const std::vector<spec::RequestSpec> requests = spec::requests_of(load);
  double weights = 0;
  for (const spec::RequestSpec& request : requests) weights += request.weight;
  Cost mean{.known = service.authorisation.rules.empty()};
  for (const spec::RequestSpec& request : requests) {
    mean.add(cost_of(request, service), request.weight / weights);
    mean.known &= !request.background;
  }
  return mean;
}

/// The lowest of the ceilings `units / seconds` offered to it.
struct Lowest {
  void offer(Ceiling::Kind kind, std::optional<std::size_t> units, double seconds,
             const std::string& name = "") {
    if (!units || seconds <= 0) return;
    offer({static_cast<double>(*units) / seconds, kind, *units, seconds, name});
  }
  void offer(const Ceiling& other) {
    if (!ceiling || other.rps < ceiling->rps) ceiling = other;
  }

  std::optional<Ceiling> ceiling;
};

}  // namespace

std::optional<Expectation> expectation_of(const spec::Point& point, const spec::Arm& arm,
                                          const LoadPlan& load, std::size_t cpus) {
  if (arm.kind != spec::Arm::Kind::model || spec::needs_whole_window(point.load))
    return std::nullopt;
  const spec::ServerSpec& server = arm.server;
  const Cost cost = cost_of_mix(point.load, server.service);
  if (!cost.known || cost.path <= 0) return std::nullopt;
  const spec::ModelTraits model = traits_of(server.model.value());
  const bool on_loops = model.has_loops && !model.has_pool;

  using enum Ceiling::Kind;
  Lowest side_pool;
  side_pool.offer(client_connections, server.client_connections, cost.calling);
  if (on_loops) side_pool.offer(offload_threads, server.offload_pool, cost.offloaded);

  Lowest lowest = side_pool;
  if (load.mean_rate) lowest.offer({*load.mean_rate, rate});
  lowest.offer(cores, cpus, cost.cpu);
  lowest.offer(point.load.http2 || arm.multiplex ? streams : connections,
               load.connections * spec::depth_of(point.load), cost.path + load.think_s);
  if (model.has_pool) lowest.offer(workers, server.pool, cost.path);
  if (on_loops) lowest.offer(loops, server.loops.value_or(cpus), cost.cpu + cost.blocked);
  lowest.offer(database_connections, server.database_pool, cost.querying);
  if (!model.handlers_block && server.repository == spec::Repository::blocking) {
    lowest.offer(loops_querying, server.loops.value_or(cpus), cost.querying);
  }
  std::map<std::string, double> leases;
  std::map<std::string, double> held_s;
  if (cost.queries > 0) leases[server.database_kind] = cost.queries;
  for (const auto& [index, seconds] : cost.held) {
    const spec::Resource& resource = server.service.resources.at(index);
    lowest.offer(Ceiling::Kind::resource, resource.size, seconds, resource.name);
    leases[resource.name] = cost.leases.at(index);
    held_s[resource.name] = seconds;
  }
  return Expectation{cost.path * 1e6, *lowest.ceiling, side_pool.ceiling, leases, held_s};
}

std::size_t calls_at_once(const spec::Service& service) {
  std::size_t most = 0;
  for (const spec::ServedRoute& route : service.routes) {
    most = std::max(most, cost_of(route.steps).calls_at_once);
  }
  return most;
}

}  // namespace tandem::runner
