#include "tandem/load/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "clock.hpp"

namespace tandem::load {
namespace {

std::string cell(const stats::Histogram& histogram, Duration value) {
  return histogram.empty() ? "-" : spec::format_duration(value);
}

std::string cell_at(const stats::Histogram& histogram, double percent) {
  return cell(histogram, histogram.percentile(percent));
}

std::string time_row(std::string_view name, const stats::Histogram& times) {
  return fmt::format("  {:<11}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}\n", name,
                     cell(times, times.mean()), cell_at(times, 50), cell_at(times, 90),
                     cell_at(times, 99), cell_at(times, 99.9), cell_at(times, 100));
}

std::string time_table(const Result& result) {
  std::string text = fmt::format("  {:<11}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}\n", "", "Avg", "50%",
                                 "90%", "99%", "99.9%", "Max");
  text += time_row("Latency", result.latency);
  if (!result.from_send.empty()) text += time_row("From send", result.from_send);
  if (!result.first_byte.empty()) text += time_row("First byte", result.first_byte);
  if (!result.event_gap.empty()) text += time_row("Event gap", result.event_gap);
  if (result.tls && !result.tls->handshake.empty())
    text += time_row("Handshake", result.tls->handshake);
  if (!result.generator.lateness.empty()) text += time_row("Sent late", result.generator.lateness);
  return text;
}

std::string distribution(const stats::Histogram& latency) {
  std::string text = "  Latency Distribution\n";
  for (const double percent : {50.0, 75.0, 90.0, 99.0, 99.9, 99.99, 99.999, 100.0}) {
    text += fmt::format("  {:>8}%{:>12}\n", percent, cell_at(latency, percent));
  }
  return text;
}

std::string outcome_list(const Requests& requests) {
  std::string text = fmt::format("{} ok", requests.ok);
  const std::initializer_list<std::pair<std::uint64_t, std::string_view>> failures = {
      {requests.bad_status, "bad status"},
      {requests.bad_body, "bad body"},
      {requests.io_error, "I/O error"},
      {requests.timeout, "timeout"},
      {requests.unsent, "unsent"}};
  for (const auto& [count, name] : failures) {
    if (count != 0) text += fmt::format(", {} {}", count, name);
  }
  return text;
}

std::string count_line(std::string_view label, const auto& counts) {
  std::string text;
  for (const auto& [name, count] : counts)
    text += fmt::format("{}{} ({})", text.empty() ? "" : ", ", name, count);
  return text.empty() ? text : fmt::format("  {:<13}{}\n", label, text);
}

std::string count_lines(const Result& result) {
  std::string text = fmt::format("  {} requests in {}, {} read\n", result.requests.scheduled,
                                 spec::format_duration(result.duration),
                                 spec::format_size(static_cast<double>(result.read_bytes)));
  text += fmt::format("  Outcomes:    {}\n", outcome_list(result.requests));
  if (result.resent > 0) text += fmt::format("  Resent:      {}\n", result.resent);
  text += count_line("Statuses:", result.status) + count_line("I/O errors:", result.io_errors);
  if (result.engine == spec::Engine::native) {
    text += fmt::format("  Connections: {} opened, {} starved\n", result.connections_opened,
                        result.connections_starved);
  }
  if (const auto& tls = result.tls; tls && !tls->version.empty())
    text += fmt::format("  TLS:         {}, {}{}{}\n", tls->version, tls->cipher,
                        tls->group.empty() ? "" : ", ", tls->group);
  if (!result.ranks.empty()) {
    const ClockSkew clocks = clock_skew_of(result.ranks);
    text += fmt::format("  Ranks:       {}, with a clock skew of {} (give or take {})\n",
                        result.ranks.size(), spec::format_duration(clocks.skew),
                        spec::format_duration(clocks.error));
  }
  if (const auto& idle = result.idle_connections)
    text += fmt::format("  Idle:        {} of {} held\n", idle->held, idle->asked);
  if (const auto& slow = result.slow_clients) {
    text += fmt::format("  Slow:        {} clients read {} and sent {}; {}, {} unfinished\n",
                        slow->clients, spec::format_size(static_cast<double>(slow->read_bytes)),
                        spec::format_size(static_cast<double>(slow->sent_bytes)),
                        outcome_list(slow->requests), slow->unfinished);
  }
  return text;
}

std::string route_table(const std::vector<RouteResult>& routes) {
  constexpr std::string_view row = "  {:>12}{:>10}{:>10}{:>10}  {}{}\n";
  std::string text = fmt::format(row, "Requests/sec", "Errors", "50%", "99%", "Route", "");
  for (const RouteResult& route : routes) {
    text += fmt::format(row, fmt::format("{:.2f}", route.goodput_rps), route.requests.failed(),
                        cell_at(route.latency, 50), cell_at(route.latency, 99), route.name,
                        route.background ? " (background)" : "");
  }
  return text;
}

std::string journey_table(const std::vector<JourneyResult>& journeys) {
  constexpr std::string_view row = "  {:>12}{:>10}{:>10}{:>10}{:>10}  {}\n";
  std::string text = fmt::format(row, "Started", "Finished", "Failed", "50%", "99%", "Journey");
  for (const JourneyResult& journey : journeys) {
    text += fmt::format(row, journey.started, journey.finished, journey.failed,
                        cell_at(journey.latency, 50), cell_at(journey.latency, 99), journey.name);
  }
  return text;
}

std::string replay_lines(const Replay& replay) {
  std::string text = fmt::format("  Recording:   {} requests\n", replay.requests);
  const auto add = [&text](std::string_view label, const std::vector<Replay::Tally>& tallies) {
    for (const auto& [reason, count, first] : tallies)
      text += fmt::format("  {:<13}{}: {} (the first is number {})\n", label, count, reason, first);
  };
  add("Skipped:", replay.skipped);
  add("Altered:", replay.altered);
  return text;
}

std::string failure_lines(const Result& result) {
  std::string text = "  The first failing reply of each kind\n";
  for (const auto& [kind, failure] : result.failures) {
    text += fmt::format("    {}: status {}{}{}\n", failure.route, failure.status,
                        failure.cause.empty() ? "" : ", ", failure.cause);
    if (!failure.body.empty()) text += fmt::format("      {}\n", failure.body);
  }
  return text;
}

std::string measured_text(const SloOutcome::Term& checked) {
  if (!checked.measured) return "no sample";
  if (checked.term.figure == spec::SloTerm::Figure::errors)
    return fmt::format("{:.3g}%", *checked.measured * 100);
  return spec::format_duration(Duration(static_cast<Duration::rep>(*checked.measured)));
}

std::string objective_line(const SloOutcome& slo) {
  std::string terms;
  for (const SloOutcome::Term& checked : slo.terms) {
    terms += fmt::format("{}{} {} ({})", terms.empty() ? "" : ", ", checked.term.text,
                         checked.met ? "holds" : "fails", measured_text(checked));
  }
  return fmt::format("Objective {}: {}\n", slo.met ? "met" : "MISSED", terms);
}

}  // namespace

std::string format_summary(const Result& result, bool detailed) {
  std::string text = time_table(result);
  if (detailed) text += distribution(result.latency);
  if (result.routes.size() > 1) text += route_table(result.routes);
  if (!result.journeys.empty()) text += journey_table(result.journeys);
  text += count_lines(result);
  if (result.replay) text += replay_lines(*result.replay);
  if (!result.failures.empty()) text += failure_lines(result);
  const double seconds = in_seconds(result.duration);
  const double transfer = seconds > 0 ? static_cast<double>(result.read_bytes) / seconds : 0;
  text += fmt::format("Requests/sec: {:>12.2f}{}\nTransfer/sec: {:>12}\n", result.goodput_rps,
                      result.requests.failed() > 0 ? "  (ok replies only)" : "",
                      spec::format_size(transfer));
  if (result.slo) text += objective_line(*result.slo);
  if (const auto& capacity = result.capacity) {
    text += fmt::format("Capacity: {}{:.1f} requests/sec\n",
                        capacity->lower_bound ? "at least " : "", capacity->rps);
  }
  if (!result.valid)
    text += fmt::format("NOT VALID: the generator was the limit ({})\n",
                        name_of(result.generator.limit));
  return text;
}

std::string format_step(const Capacity::Step& step) {
  return fmt::format("{:>12.1f}/s asked, {:.1f}/s ok, p99 {}, {:.3g}% errors: {}", step.rate,
                     step.goodput_rps,
                     step.p99 > Duration::zero() ? spec::format_duration(step.p99) : "-",
                     step.error_rate * 100, step.met ? "met" : "missed");
}

}  // namespace tandem::load
