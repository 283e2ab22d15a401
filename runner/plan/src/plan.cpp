#include "tandem/runner/plan.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <random>

#include "tandem/runner/expectation.hpp"

namespace tandem::runner {
namespace {

using Seconds = std::chrono::duration<double>;

/// About how many rates a search for the capacity tries.
constexpr double windows_in_a_search = 10;
constexpr std::size_t guessed_rounds = 4;

/// The first stretch that is well above the opening rate, if the load comes down again after it.
std::optional<Spike> spike_in(const std::vector<spec::Stage>& stages) {
  std::optional<double> start_s;
  double at_s = 0;
  for (const spec::Stage& stage : stages) {
    const bool high = std::max(stage.from, stage.to) > 1.2 * stages.front().to;
    if (!high && start_s) return Spike{*start_s, at_s};
    if (high && !start_s && at_s > 0) start_s = at_s;
    at_s += Seconds(stage.duration).count();
  }
  return std::nullopt;
}

void add_rates(LoadPlan& plan, const spec::LoadSpec& load) {
  plan.mean_rate = plan.peak_rate = load.rate;
  if (load.stages.empty()) return;
  double requests = 0;
  for (const spec::Stage& stage : load.stages) {
    requests += (stage.from + stage.to) / 2 * Seconds(stage.duration).count();
    plan.peak_rate = std::max({plan.peak_rate.value_or(0), stage.from, stage.to});
  }
  plan.mean_rate = requests / Seconds(*spec::window_of(load)).count();
  plan.spike = spike_in(load.stages);
}

LoadPlan plan_load(const spec::LoadSpec& load) {
  LoadPlan plan{.connections = spec::connections_of(load),
                .think_s = Seconds(load.think).count(),
                .warmup_s = Seconds(load.warmup).count(),
                .timeout_s = Seconds(load.timeout).count()};
  const double counted_s =
      load.rate ? static_cast<double>(load.requests.value_or(0)) / *load.rate : 1;
  const std::optional<spec::Duration> window = spec::window_of(load);
  plan.trial_s = plan.warmup_s + (window ? Seconds(*window).count() : counted_s);
  if (load.find_capacity) {
    plan.trial_s *= windows_in_a_search;
    return plan;
  }
  add_rates(plan, load);
  if (load.slo) plan.objective = load.slo->text();
  return plan;
}

PointPlan plan_point(const spec::Point& point, std::size_t server_cpus) {
  PointPlan plan{.load = plan_load(point.load)};
  std::vector<std::string> parts;
  for (const spec::Param& param : point.params) {
    plan.params[param.key] = param.value;
    parts.push_back(param_label(param.key, param.value));
  }
  plan.label = fmt::to_string(fmt::join(parts, ", "));
  for (const spec::Arm& arm : point.arms) {
    const std::size_t cpus = arm.host.ssh.empty() ? server_cpus : arm.host.cpus;
    if (const auto expectation = expectation_of(point, arm, plan.load, cpus)) {
      plan.expectations[arm.name] = *expectation;
    }
    if (arm.warmup && !arm.keep_running && arm.kind != spec::Arm::Kind::url) {
      plan.own_warmups_s[arm.name] = Seconds(*arm.warmup).count();
    }
  }
  return plan;
}

/// A magnitude is in seconds or bytes where its text ends in such a unit.
std::string unit_of(const ParamValue& value) {
  const std::string text = to_string(value);
  if (text.ends_with('B') || text.ends_with('b')) return "bytes";
  const bool is_rate = text.find('/') != std::string::npos;
  return !is_rate && text.find_last_of("sSmh") == text.size() - 1 ? "ms" : "";
}

Axis plan_axis(const spec::Scenario& scenario, std::size_t index) {
  Axis axis{.key = scenario.points.front().params[index].key};
  std::vector<double> numbers;
  for (const spec::Point& point : scenario.points) {
    const spec::Param& param = point.params[index];
    if (std::ranges::count(axis.values, param.value) > 0) continue;
    axis.values.push_back(param.value);
    if (param.magnitude) numbers.push_back(*param.magnitude);
    if (param.magnitude && axis.unit.empty()) axis.unit = unit_of(param.value);
  }
  for (double& number : numbers) number *= axis.unit == "ms" ? 1e3 : 1;
  if (numbers.size() == axis.values.size()) axis.numbers = numbers;
  return axis;
}

ScenarioPlan plan_scenario(const spec::Scenario& scenario, std::size_t server_cpus) {
  const spec::Point& first = scenario.points.front();
  ScenarioPlan plan{
      .name = scenario.name,
      .title = scenario.title,
      .question = scenario.question,
      .metric = scenario.metric,
      .margin = scenario.margin,
      .rounds = scenario.rounds.value_or(guessed_rounds),
      .budget_s = scenario.rounds ? std::nullopt : std::optional(Seconds(scenario.budget).count()),
      .engine = first.load.engine == spec::Engine::wrk ? "wrk" : "native",
      .resolved = scenario.resolved};
  for (const spec::Arm& arm : first.arms) {
    plan.arms.push_back({arm.name, arm.kind, arm.target});
  }
  for (std::size_t index = 0; index < first.params.size(); ++index) {
    plan.axes.push_back(plan_axis(scenario, index));
  }
  for (const spec::Point& point : scenario.points) {
    plan.points.push_back(plan_point(point, server_cpus));
  }
  return plan;
}

}  // namespace

Plan make_plan(std::span<const spec::Scenario> scenarios, Machine machine, std::uint64_t seed) {
  Plan plan{.started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
            .seed = seed,
            .machine = std::move(machine)};
  for (const spec::Scenario& scenario : scenarios) {
    plan.scenarios.push_back(plan_scenario(scenario, plan.machine.cpu_sets.server.size()));
  }
  return plan;
}

std::vector<Slot> round_of(const Plan& plan, const Slot& slot) {
  std::vector<Slot> slots(plan.scenarios[slot.scenario].arms.size(), slot);
  for (std::size_t arm = 0; arm < slots.size(); ++arm) slots[arm].arm = arm;
  std::seed_seq seeds{plan.seed, std::uint64_t{slot.scenario}, std::uint64_t{slot.point},
                      std::uint64_t{(slot.round + 1) / 2}};
  std::ranges::shuffle(slots, std::mt19937_64(seeds));
  if (slot.round % 2 == 0) std::ranges::reverse(slots);
  return slots;
}

std::vector<Slot> schedule(const Plan& plan) {
  std::vector<Slot> slots;
  for (std::size_t index = 0; index < plan.scenarios.size(); ++index) {
    const ScenarioPlan& scenario = plan.scenarios[index];
    for (std::size_t point = 0; point < scenario.points.size(); ++point) {
      for (std::size_t round = 1; round <= scenario.rounds; ++round) {
        std::ranges::copy(round_of(plan, {index, point, round}), back_inserter(slots));
      }
    }
  }
  return slots;
}

std::uint64_t seed_of(const Plan& plan, const Slot& slot) {
  const bool is_model = plan.scenarios[slot.scenario].arms[slot.arm].kind == ArmKind::model;
  std::seed_seq sequence{plan.seed, std::uint64_t{slot.point}, std::uint64_t{slot.round},
                         is_model ? 0 : std::uint64_t{slot.arm} + 1};
  std::array<std::uint32_t, 1> seed{};
  sequence.generate(seed.begin(), seed.end());
  return seed.front();
}

std::string_view short_key(std::string_view key) {
  for (const std::string_view table : {"load.", "server."}) {
    if (key.starts_with(table)) return key.substr(table.size());
  }
  return key;
}

std::string to_string(const ParamValue& value) {
  return std::visit([](const auto& held) { return fmt::to_string(held); }, value);
}

std::string param_label(std::string_view key, const ParamValue& value) {
  return fmt::format("{} = {}", short_key(key), to_string(value));
}

}  // namespace tandem::runner
