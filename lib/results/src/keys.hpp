#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>

#include "tandem/results/results.hpp"
#include "tandem/results/server_stats.hpp"

// Each member below is a key of that name, and each enumerator a string.

#define TANDEM_KEYS(Type, ...) BOOST_DESCRIBE_STRUCT(Type, (), (__VA_ARGS__))
/// For an alternative of a variant, whose JSON has the key `type` too.
#define TANDEM_FINDING(type, Type, ...) \
  TANDEM_KEYS(Type, __VA_ARGS__)        \
  constexpr std::string_view type_of(const Type&) { return type; }  // NOLINT(bugprone-macro-*)

namespace tandem::process {
TANDEM_KEYS(Usage, seconds, user_seconds, kernel_seconds, peak_memory_bytes, peak_threads,
            context_switches)
}  // namespace tandem::process

namespace tandem::results {

// /stats
TANDEM_KEYS(ServerStats::Resource, size, leases, wait_us, held_us)
TANDEM_KEYS(ServerStats, model, loops, pool, queue, shed_above, fanout_pool, offload_pool,
            client_connections, requests, items_produced, shed, cancelled, connections, threads,
            threads_refused, context_switches, queue_waits, queue_wait_us, worker_busy_us,
            loop_lag_samples, loop_lag_us, resources)

// plan.json
BOOST_DESCRIBE_ENUM(ArmKind, model, command, url)
BOOST_DESCRIBE_ENUM(Ceiling::Kind, rate, cores, connections, streams, workers, loops,
                    loops_querying, offload_threads, client_connections, database_connections,
                    resource, described)
TANDEM_KEYS(CpuSets, server, generator, backend)
TANDEM_KEYS(Versions, tandem, compiler, boost, build)
TANDEM_KEYS(Machine, cpu, cpus, memory_bytes, kernel, os, open_files, versions, cpu_sets, cpu_quota,
            steal_share)
TANDEM_KEYS(ArmPlan, name, kind, target)
TANDEM_KEYS(Axis, key, values, numbers, unit)
TANDEM_KEYS(Ceiling, rps, kind, size, seconds, name)
TANDEM_KEYS(Expectation, latency_us, lowest, side_pool, leases, held_s)
TANDEM_KEYS(Spike, start_s, end_s)
TANDEM_KEYS(LoadPlan, connections, mean_rate, peak_rate, think_s, warmup_s, timeout_s, trial_s,
            spike, objective)
TANDEM_KEYS(PointPlan, params, label, load, expectations, own_warmups_s)
TANDEM_KEYS(ScenarioPlan, name, title, question, metric, margin, rounds, budget_s, engine, arms,
            axes, resolved, points)
TANDEM_KEYS(Plan, format, started, seed, fail_if_worse, machine, scenarios, inputs_digest)

// trials.jsonl
BOOST_DESCRIBE_ENUM(Status, measured, failed, spoiled, skipped)
BOOST_DESCRIBE_ENUM(GeneratorLimit, none, cpu, lateness, open_files, local_ports, lost_rank)
TANDEM_KEYS(ReplySample, status, content_type, length, body_hash, varies)
TANDEM_KEYS(Traffic, scheduled, failures, goodput_rps, mean_us, p50_us, p99_us)
TANDEM_KEYS(ReplyCount, status, type, size_bits, count, bytes)
TANDEM_KEYS(RouteTraffic, name, traffic, sample, background, replies, latency_buckets, alone_us)
TANDEM_KEYS(Moment, t_s, goodput_rps, errors_per_s, p50_us, p99_us)
TANDEM_KEYS(SlowClientFigures, clients, traffic, read_bytes, sent_bytes)
TANDEM_KEYS(GeneratorUse, limit, cpu_share, valid, waited_for_connection, problems)
TANDEM_KEYS(PoolUse, size, leases_per_s, busy, waiting)
TANDEM_KEYS(ServerCounters, served_rps, loops, loop_lag_us, workers, resources,
            context_switches_per_s, threads_refused_per_s)
TANDEM_KEYS(MessageCounts, sent, lost, repeated, failed, undrained)
TANDEM_KEYS(Backlog, t_s, messages)
TANDEM_KEYS(MessageFigures, counts, sent_per_s, finished_per_s, p50_us, p99_us, peak_backlog,
            drain_s, backlog)
TANDEM_KEYS(HostUse, name, cpus)
TANDEM_KEYS(RanksUse, count, clock_skew_us, clock_skew_error_us)
TANDEM_KEYS(Measurement, window_s, traffic, least_latency_us, metrics, capacity_rps,
            capacity_is_lower_bound, objective_met, routes, slow_clients, generator, server,
            counters, backend_cores, steal_share, intruded_share, server_host, backend_host, ranks,
            timeline, latency_buckets, histograms, messages, warmup_s, steady, turns, turns_redone,
            wave_error)
TANDEM_KEYS(Outcome, status, reason, measurement)
TANDEM_KEYS(Trial, scenario, point, round, arm, seed, resumed, outcome, programs, seconds)

// results.json
BOOST_DESCRIBE_ENUM(Metric::Unit, requests_per_s, microseconds, seconds, bytes, share, messages,
                    number)
BOOST_DESCRIBE_ENUM(Metric::Direction, lower, higher)
BOOST_DESCRIBE_ENUM(Metric::Role, detail, speed, cost)
BOOST_DESCRIBE_ENUM(Metric::Table, further, main, messages)
BOOST_DESCRIBE_ENUM(LimitKind, pool, resource, cpu, loop, consumers, backend, generator, machine,
                    load, unknown)
BOOST_DESCRIBE_ENUM(Verdict, better, worse, equivalent, inconclusive, invalid)
BOOST_DESCRIBE_ENUM(Basis, ratio, held_back, errors, lost_rounds, failing_route, unmeasured,
                    skipped)
BOOST_DESCRIBE_ENUM(Bound, lower, upper)
BOOST_DESCRIBE_ENUM(Highlight::Topic, objective, figure, comparison, routes, limit, messages,
                    recovery, crossover)
BOOST_DESCRIBE_ENUM(GateOutcome, passed, undecided, failed)
BOOST_DESCRIBE_ENUM(GateCheck::Kind, metric, errors, tail, route, replies)
BOOST_DESCRIBE_ENUM(Stop, settled, budget, no_prospect)
TANDEM_KEYS(Metric, key, label, unit, better, role, table)
TANDEM_KEYS(Estimate, mean, low, high)
TANDEM_KEYS(Limit, kind, evidence, cpu_share, sentence)
TANDEM_KEYS(Prediction, goodput_rps, latency_us, sentence)
TANDEM_KEYS(Recovery, seconds, recovered_rounds, spike_start_s, spike_end_s, sentence)
TANDEM_KEYS(Failure, round, reason)
TANDEM_KEYS(Percentile, percentile, latency_us)
TANDEM_KEYS(RouteFigures, name, metrics, alone_us)
TANDEM_KEYS(RouteComparison, name, ratio, low, high, verdict, text)
TANDEM_KEYS(MessageSummary, counts, backlog, sentence)
TANDEM_KEYS(ArmFigures, rounds, failures, skipped, warmup_s, steady, metrics, messages,
            slow_clients, recovery, objective_met, limit, prediction, percentiles, samples,
            timeline, routes)
TANDEM_KEYS(Side, arm, held_back, at_timeout, failure_share, lost_rounds, failed, spoiled)
TANDEM_KEYS(Comparison, baseline, arm, metric, ratio, low, high, verdict, basis, bound, rounds,
            rounds_paired, rounds_without_ratio, rounds_needed, fails_more, failing_route, routes,
            sides, text, sentence, why)
TANDEM_KEYS(Objective, text, met_by, missed_by, sentence)
TANDEM_KEYS(PointResult, params, label, objective, rounds, seconds, stopped, arms, comparisons,
            findings, warnings)
TANDEM_KEYS(Overall, arm, verdict, point, least_ratio, most_ratio, text)
TANDEM_KEYS(Crossover, arm, baseline, axis, from, to, from_verdict, to_verdict, params, sentence)
TANDEM_KEYS(Highlight, topic, index, arm)
TANDEM_KEYS(ScenarioResult, name, title, question, metric, metric_key, margin, rounds, budget_s,
            engine, arms, axes, highlights, summary, overall, crossovers, findings, warnings,
            resolved, points)
TANDEM_KEYS(TrialCounts, planned, finished, failed, skipped)
TANDEM_KEYS(GateCheck, kind, arm, route, outcome, scenario, point, ratio, low, high, threshold,
            share, baseline_share, replies, sentence)
TANDEM_KEYS(Gate, margin, outcome, checks, sentences)
TANDEM_KEYS(Results, format, started, seed, complete, trials, gate, findings, notes, machine,
            metrics, scenarios)

namespace evidence {
TANDEM_FINDING("busy_backend", BusyBackend, share, with_generator)
TANDEM_FINDING("busy_generator", BusyGenerator, limit)
TANDEM_FINDING("other_processes", OtherProcesses, share)
TANDEM_FINDING("busy_cpu", BusyCpu, cores, cpu_s_per_request, only_at_peak, cores_needed)
TANDEM_FINDING("full_pool", FullPool, resource, size, share, wait_s, held_s, size_needed)
TANDEM_FINDING("held_workers", HeldWorkers, size, slow_clients)
TANDEM_FINDING("at_ceiling", AtCeiling, served_rps, ceiling)
TANDEM_FINDING("blocked_loop", BlockedLoop, lag_us)
TANDEM_FINDING("slow_consumers", SlowConsumers, sent_per_s, finished_per_s, peak_backlog)
TANDEM_FINDING("kept_up", KeptUp, latency_us, near_least)
TANDEM_FINDING("wrong_replies", WrongReplies, share, route, status)
TANDEM_FINDING("not_steady", NotSteady, warmup_s)
TANDEM_FINDING("no_cause", NoCause, waited_for_connection)
}  // namespace evidence

namespace warning {
BOOST_DESCRIBE_ENUM(DifferentReplies::Part, status, length, body, type)
TANDEM_KEYS(Affected, arm, rounds, of_rounds)
TANDEM_FINDING("short_warmup", ShortWarmup, arm, warmup_s, mean_us, is_own)
TANDEM_FINDING("unsteady_rounds", UnsteadyRounds, affected, warmup_s)
TANDEM_FINDING("redone_turns", RedoneTurns, affected)
TANDEM_FINDING("budget_spent", BudgetSpent, budget_s)
TANDEM_FINDING("noisy_cpus", NoisyCpus, affected, share)
TANDEM_FINDING("unfinished_messages", UnfinishedMessages, arm, counts)
TANDEM_FINDING("spoiled_round", SpoiledRound, arm, reason)
TANDEM_FINDING("generator_problem", GeneratorProblem, affected, problem)
TANDEM_FINDING("different_replies", DifferentReplies, arm, route, part, value, baseline_value)
}  // namespace warning

namespace note {
BOOST_DESCRIBE_ENUM(Circumstance, several_hosts, cut_short, resumed, shared_cpu, steal, not_release)
TANDEM_FINDING("ran_on", RanOn, host, arms)
TANDEM_FINDING("backend_ran_on", BackendRanOn, host)
TANDEM_FINDING("clock_skew", ClockSkew, ranks)
TANDEM_FINDING("noticed", Noticed, circumstance)
}  // namespace note

}  // namespace tandem::results
