#include "tandem/messaging/ledger.hpp"

#include <algorithm>
#include <sstream>

#include "tandem/runner/backend.hpp"

namespace tandem::runner {
namespace {

using LedgerTime = Ledger::Time;

double seconds_in(LedgerTime time) { return std::chrono::duration<double>(time).count(); }

/// When messages came and went, each in order.
struct MessageTimes {
  std::vector<LedgerTime> sent;
  std::vector<LedgerTime> finished;

  static std::uint64_t by(const std::vector<LedgerTime>& times, LedgerTime time) {
    return static_cast<std::uint64_t>(std::ranges::upper_bound(times, time) - times.begin());
  }
  std::uint64_t backlog_at(LedgerTime time) const { return by(sent, time) - by(finished, time); }
};

void add_flow(MessageFigures& figures, MessageTimes flow, const Ledger::Span& span) {
  std::ranges::sort(flow.sent);
  std::ranges::sort(flow.finished);
  const auto rate = [&](const std::vector<LedgerTime>& times) {
    return static_cast<double>(MessageTimes::by(times, span.end) -
                               MessageTimes::by(times, span.start)) /
           seconds_in(span.end - span.start);
  };
  figures.sent_per_s = rate(flow.sent);
  figures.finished_per_s = rate(flow.finished);
  figures.peak_backlog = flow.backlog_at(span.start);
  for (const LedgerTime time : flow.sent) {
    if (time >= span.start)
      figures.peak_backlog = std::max(figures.peak_backlog, flow.backlog_at(time));
  }
  const bool drained = flow.finished.size() == flow.sent.size();
  LedgerTime last = span.given_up;
  if (drained) {
    last = flow.finished.empty() ? span.end : std::max(span.end, flow.finished.back());
    figures.drain_s = seconds_in(last - span.end);
  }
  constexpr int stretches = 60;
  for (int i = 0; i <= stretches; ++i) {
    const LedgerTime since = (last - span.start) * i / stretches;
    figures.backlog.push_back({seconds_in(since), flow.backlog_at(span.start + since)});
  }
}

}  // namespace

void Ledger::add(const std::string& line) {
  std::istringstream fields(line);
  std::string event;
  std::uint64_t id = 0;
  Time::rep nanoseconds = 0;
  std::size_t ends = 0;
  std::string binding;
  if (!(fields >> event >> id >> nanoseconds >> ends >> binding)) {
    throw std::runtime_error("the journal of messages is damaged");
  }
  Entry& entry = entries_[id];
  if (event == "sent") {
    entry.sent = Time(nanoseconds);
    entry.ends_due = ends;
  } else if (std::ranges::count(entry.reached_by, binding) != 0) {
    entry.repeated = true;
  } else {
    entry.reached_by.push_back(binding);
    entry.ends_reached += ends;
    entry.last_end = std::max(entry.last_end, Time(nanoseconds));
    entry.failed |= event == "dead";
  }
  if (entry.finished()) {
    open_.erase(id);
  } else {
    open_[id] = *entry.sent;
  }
}

std::size_t Ledger::open_from_before(Time time) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(open_, [&](const auto& open) { return open.second <= time; }));
}

MessageFigures Ledger::figures(const Span& span, Buckets* buckets) const {
  MessageFigures figures;
  MessageTimes flow;
  stats::Histogram latency;
  for (const auto& [id, entry] : entries_) {
    if (!entry.sent || *entry.sent > span.load_end) continue;
    ++figures.counts.sent;
    figures.counts.repeated += entry.repeated ? 1 : 0;
    figures.counts.failed += entry.failed ? 1 : 0;
    flow.sent.push_back(*entry.sent);
    if (entry.finished()) {
      flow.finished.push_back(entry.last_end);
    } else {
      ++(span.stalled ? figures.counts.lost : figures.counts.undrained);
    }
    // Neither losing a message nor giving it up may look fast.
    if (entry.failed || *entry.sent < span.start || *entry.sent >= span.end) continue;
    latency.record((entry.finished() ? entry.last_end : span.given_up) - *entry.sent);
  }
  if (buckets != nullptr) *buckets = buckets_of(latency);
  if (!latency.empty()) {
    figures.p50_us = seconds_in(latency.percentile(50)) * 1e6;
    figures.p99_us = seconds_in(latency.percentile(99)) * 1e6;
  }
  add_flow(figures, std::move(flow), span);
  return figures;
}

}  // namespace tandem::runner
