#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <boost/describe/members.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include "tandem/load/json.hpp"
#include "tandem/runner/formats.hpp"

// Each member below is a key of that name, and each enumerator a string.

namespace tandem::spec {
BOOST_DESCRIBE_ENUM(Metric, goodput, p50, p99, cpu, memory, capacity, delivery)
BOOST_DESCRIBE_ENUM(Engine, native, wrk)
BOOST_DESCRIBE_ENUM(Arm::Kind, model, command, url)
}  // namespace tandem::spec

namespace tandem::load {
BOOST_DESCRIBE_ENUM(Limit, none, cpu, lateness, open_files, local_ports, lost_rank)
BOOST_DESCRIBE_STRUCT(Sample, (), (status, content_type, length, body_hash, varies))
}  // namespace tandem::load

namespace tandem::process {
BOOST_DESCRIBE_STRUCT(Usage, (),
                      (seconds, user_seconds, kernel_seconds, peak_memory_bytes, peak_threads,
                       context_switches))
}  // namespace tandem::process

namespace tandem::runner {

// plan.json
BOOST_DESCRIBE_STRUCT(CpuSets, (), (server, generator, backend))
BOOST_DESCRIBE_STRUCT(Versions, (), (tandem, compiler, boost, build))
BOOST_DESCRIBE_STRUCT(Machine, (),
                      (cpu, cpus, memory_bytes, kernel, os, open_files, versions, cpu_sets,
                       cpu_quota, steal_share))
BOOST_DESCRIBE_STRUCT(ArmPlan, (), (name, kind, target))
BOOST_DESCRIBE_STRUCT(Axis, (), (key, values, numbers, unit))
BOOST_DESCRIBE_STRUCT(Ceiling, (), (rps, cause))
BOOST_DESCRIBE_STRUCT(Expectation, (), (latency_us, lowest, side_pool, leases, held_s))
BOOST_DESCRIBE_STRUCT(Spike, (), (start_s, end_s))
BOOST_DESCRIBE_STRUCT(LoadPlan, (),
                      (connections, mean_rate, peak_rate, think_s, warmup_s, timeout_s, trial_s,
                       spike, objective))
BOOST_DESCRIBE_STRUCT(PointPlan, (), (params, label, load, expectations, own_warmups_s))
BOOST_DESCRIBE_STRUCT(ScenarioPlan, (),
                      (name, title, question, metric, margin, rounds, engine, arms, axes, resolved,
                       points))
BOOST_DESCRIBE_STRUCT(Plan, (),
                      (format, started, seed, fail_if_worse, machine, scenarios, inputs_digest))

// trials.jsonl
BOOST_DESCRIBE_ENUM(Status, measured, failed, spoiled, skipped)
BOOST_DESCRIBE_STRUCT(Traffic, (), (scheduled, failures, goodput_rps, mean_us, p50_us, p99_us))
BOOST_DESCRIBE_STRUCT(RouteTraffic, (), (name, traffic, sample))
BOOST_DESCRIBE_STRUCT(Moment, (), (t_s, goodput_rps, errors_per_s, p50_us, p99_us))
BOOST_DESCRIBE_STRUCT(SlowClientFigures, (), (clients, traffic, read_bytes, sent_bytes))
BOOST_DESCRIBE_STRUCT(GeneratorUse, (), (limit, cpu_share, valid, waited_for_connection, problems))
BOOST_DESCRIBE_STRUCT(PoolUse, (), (size, leases_per_s, busy, waiting))
BOOST_DESCRIBE_STRUCT(ServerCounters, (),
                      (served_rps, loops, loop_lag_us, workers, resources, context_switches_per_s,
                       threads_refused_per_s))
BOOST_DESCRIBE_STRUCT(MessageCounts, (), (sent, lost, repeated, failed, undrained))
BOOST_DESCRIBE_STRUCT(Backlog, (), (t_s, messages))
BOOST_DESCRIBE_STRUCT(MessageFigures, (),
                      (counts, sent_per_s, finished_per_s, p50_us, p99_us, peak_backlog, drain_s,
                       backlog))
BOOST_DESCRIBE_STRUCT(HostUse, (), (name, cpus))
BOOST_DESCRIBE_STRUCT(RanksUse, (), (count, clock_skew_us, clock_skew_error_us))
BOOST_DESCRIBE_STRUCT(Measurement, (),
                      (window_s, traffic, least_latency_us, first_byte_p99_us, event_gap_p99_us,
                       handshake_p50_us, capacity_rps, capacity_is_lower_bound, objective_met,
                       routes, slow_clients, generator, server, counters, backend_cores,
                       steal_share, intruded_share, server_host, backend_host, ranks, timeline,
                       latency_buckets, messages))
BOOST_DESCRIBE_STRUCT(Outcome, (), (status, reason, measurement))
BOOST_DESCRIBE_STRUCT(Trial, (), (scenario, point, round, arm, seed, resumed, outcome, programs))

// results.json
BOOST_DESCRIBE_ENUM(LimitKind, pool, resource, cpu, loop, consumers, backend, generator, machine,
                    load, unknown)
BOOST_DESCRIBE_ENUM(Verdict, better, worse, equivalent, inconclusive, invalid)
BOOST_DESCRIBE_ENUM(Bound, lower, upper)
BOOST_DESCRIBE_ENUM(GateOutcome, passed, undecided, failed)
BOOST_DESCRIBE_STRUCT(Estimate, (), (mean, low, high))
BOOST_DESCRIBE_STRUCT(Limit, (), (kind, sentence))
BOOST_DESCRIBE_STRUCT(Prediction, (), (goodput_rps, latency_us, sentence))
BOOST_DESCRIBE_STRUCT(Recovery, (),
                      (seconds, recovered_rounds, spike_start_s, spike_end_s, sentence))
BOOST_DESCRIBE_STRUCT(Failure, (), (round, reason))
BOOST_DESCRIBE_STRUCT(Percentile, (), (percentile, latency_us))
BOOST_DESCRIBE_STRUCT(RouteFigures, (), (name, goodput_rps, p50_us, p99_us, error_rate))
BOOST_DESCRIBE_STRUCT(MessageSummary, (), (counts, backlog, sentence))
BOOST_DESCRIBE_STRUCT(ArmFigures, (),
                      (rounds, failures, skipped, goodput_rps, p50_us, p99_us, mean_us, error_rate,
                       capacity_rps, cpu_us_per_request, cpu_user_us_per_request,
                       cpu_kernel_us_per_request, cpu_cores, peak_rss_bytes, threads,
                       context_switches_per_request, queue_wait_us, loop_lag_us, first_byte_p99_us,
                       event_gap_p99_us, handshake_p50_us, delivery_p50_us, delivery_p99_us,
                       peak_backlog, drain_s, messages, slow_clients, recovery, objective_met,
                       limit, prediction, percentiles, samples, timeline, routes))
BOOST_DESCRIBE_STRUCT(Comparison, (),
                      (baseline, arm, metric, ratio, low, high, verdict, bound, rounds,
                       rounds_without_ratio, rounds_needed, fails_more, text, sentence, why))
BOOST_DESCRIBE_STRUCT(Objective, (), (text, met_by, sentence))
BOOST_DESCRIBE_STRUCT(PointResult, (), (params, label, objective, arms, comparisons, warnings))
BOOST_DESCRIBE_STRUCT(Overall, (), (arm, verdict, text))
BOOST_DESCRIBE_STRUCT(Crossover, (), (arm, baseline, axis, from, to, sentence))
BOOST_DESCRIBE_STRUCT(ScenarioResult, (),
                      (name, title, question, metric, metric_key, margin, rounds, engine, arms,
                       axes, summary, overall, crossovers, warnings, resolved, points))
BOOST_DESCRIBE_STRUCT(TrialCounts, (), (planned, finished, failed, skipped))
BOOST_DESCRIBE_STRUCT(Gate, (), (margin, outcome, sentences))
BOOST_DESCRIBE_STRUCT(Results, (),
                      (format, started, seed, complete, trials, gate, notes, machine, scenarios))

/// A key that is missing is null, so a file stays readable when an optional member is added.
template <class T>
  requires boost::describe::has_describe_members<T>::value
T tag_invoke(boost::json::value_to_tag<T>, const boost::json::value& value) {
  T record;
  const boost::json::value null;
  boost::mp11::mp_for_each<boost::describe::describe_members<T, boost::describe::mod_public>>(
      [&](auto member) {
        const boost::json::value* found = value.as_object().if_contains(member.name);
        auto& field = record.*member.pointer;
        field = boost::json::value_to<std::remove_cvref_t<decltype(field)>>(found ? *found : null);
      });
  return record;
}

std::string to_json(const Plan& plan) {
  return load::format_json(boost::json::value_from(plan), 4) + '\n';
}

std::string to_json(const Trial& trial) {
  return load::format_json(boost::json::value_from(trial), 0) + '\n';
}

std::string to_json(const Results& results) {
  return load::format_json(boost::json::value_from(results), 7) + '\n';
}

Plan plan_from_json(std::string_view text) {
  return boost::json::value_to<Plan>(boost::json::parse(text));
}

Trial trial_from_json(std::string_view text) {
  return boost::json::value_to<Trial>(boost::json::parse(text));
}

Results results_from_json(std::string_view text) {
  return boost::json::value_to<Results>(boost::json::parse(text));
}

}  // namespace tandem::runner
