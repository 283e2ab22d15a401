#pragma once

// Every number that decides a limit or a warning. docs/method.md gives them with their rules.
namespace tandem::runner::threshold {

// Shares of a CPU, a pool or a ceiling.
inline constexpr double saturated = 0.85;
/// A search reports the last rate that met the objective, which is short of saturation.
inline constexpr double saturated_in_search = 0.75;
/// Closed load that is served without a queue would be no faster on more cores.
inline constexpr double saturated_without_queue = 0.95;
/// A server this busy would gain little from a faster generator, upstream or backend.
inline constexpr double flat_out = 0.9;

// Other processes on the server's CPUs.
inline constexpr double intrusion = 0.15;
inline constexpr double crowded = 0.8;  ///< With the server's own share.
/// A server that uses fewer cores mostly sleeps, and goes ahead of them.
inline constexpr double awake_cores = 0.2;
inline constexpr double steal = 0.02;

// Shares of the mean latency.
inline constexpr double wait_at_full_pool = 0.02;
inline constexpr double wait_in_spike = 0.5;
inline constexpr double loop_lag = 0.05;
inline constexpr double loop_lag_us = 2000;

// Keeping up.
inline constexpr double share_served = 0.9;  ///< Of the requests or the messages.
inline constexpr double errors = 0.01;
inline constexpr double over_least_latency = 1.15;
inline constexpr double share_of_think_time = 0.01;
inline constexpr double uneven_load = 1.01;  ///< Its peak over its mean.
inline constexpr double waited_for_connection = 0.1;

// Failing clearly more.
inline constexpr double failures = 5;
inline constexpr double error_gap = 0.001;
inline constexpr double failing_route = 0.9;

// The gate's further checks.
inline constexpr double tail_us = 1000;  ///< Added to both p99s, since any machine adds as much.
inline constexpr double suspicious_tail = 2.5;  ///< Times the gate's margin.
/// Of the mean size. Less work flatters an arm, and a build may well add a field.
inline constexpr double smaller_replies = 0.75;
inline constexpr double larger_replies = 2;

}  // namespace tandem::runner::threshold
