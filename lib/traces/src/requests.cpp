#include "requests.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "names.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::traces {
namespace {

/// Also ends the walk where parents form a circle.
constexpr std::size_t most_ancestors = 200;
/// More names than this at one place of a path are values.
constexpr std::size_t most_siblings = 20;
/// A span may be closed a little after the request that waited for it.
constexpr std::int64_t late_close_ns = 1'000'000;

bool is_wait(const Span& span) {
  return span.kind == SpanKind::call || span.kind == SpanKind::query ||
         span.kind == SpanKind::producer;
}

/// The spans of one trace, in order of their id.
class Trace {
 public:
  void assign(const auto& first, const auto& last) {
    spans_.assign(first, last);
    parents_.clear();
    for (const Span& span : spans_) parents_.push_back(find_parent(span));
  }

  const std::vector<Span>& spans() const { return spans_; }
  const Span* parent(const Span& span) const {
    return parents_[static_cast<std::size_t>(&span - spans_.data())];
  }

  /// The nearest ancestor that passes `test`.
  const Span* ancestor(const Span& span, const auto& test) const {
    const Span* at = parent(span);
    for (std::size_t depth = 0; at != nullptr && depth < most_ancestors; ++depth) {
      if (test(*at)) return at;
      at = parent(*at);
    }
    return nullptr;
  }

  /// Where the trace enters the services. If parents are missing, that is the longest candidate.
  const Span* entry() const {
    const auto is_server = [](const Span& span) { return span.kind == SpanKind::server; };
    const auto rank = [&](const Span& span) {
      return std::tuple(is_server(span), ancestor(span, is_server) == nullptr, span.parent == 0,
                        span.end - span.start);
    };
    return &*std::ranges::max_element(spans_, {}, rank);
  }

 private:
  std::span<const Span> with_id(std::uint64_t id) const {
    return std::ranges::equal_range(spans_, id, {}, &Span::id);
  }

  /// In Zipkin, the two sides of a call may share one id.
  const Span* find_parent(const Span& span) const {
    if (span.kind == SpanKind::server) {
      const auto sides = with_id(span.id);
      if (const auto client = std::ranges::find_if(sides, is_wait); client != sides.end()) {
        return &*client;
      }
    }
    const auto candidates = with_id(span.parent);
    if (candidates.empty() || span.parent == span.id) return nullptr;
    return &*std::ranges::max_element(candidates, {}, [&span](const Span& each) {
      return std::pair(each.service == span.service, each.kind == SpanKind::server);
    });
  }

  std::vector<Span> spans_;
  std::vector<const Span*> parents_;
};

/// Gives `trace` the spans from `first` on that have its trace id, and returns their end.
auto take_trace(const std::deque<Span>& spans, const std::deque<Span>::const_iterator& first,
                Trace& trace) {
  const auto last = std::find_if(first, spans.end(),
                                 [&](const Span& span) { return span.trace != first->trace; });
  trace.assign(first, last);
  return last;
}

/// Returns how many were repeats. Of those, the one that ends last stays.
std::size_t sort_without_repeats(std::deque<Span>& spans) {
  const auto identity = [](const Span& s) { return std::tie(s.trace, s.id, s.kind, s.service); };
  std::sort(spans.begin(), spans.end(), [&](const Span& a, const Span& b) {
    return identity(a) != identity(b) ? identity(a) < identity(b) : a.end > b.end;
  });
  const auto repeats = std::ranges::unique(spans, {}, identity);
  const std::size_t count = repeats.size();
  spans.erase(repeats.begin(), repeats.end());
  return count;
}

std::uint32_t choose_service(const Export& traces, const std::optional<std::string>& wanted,
                             std::vector<std::string>& notes) {
  // For each service, the traces that enter at a server of its own, and those that enter otherwise.
  std::map<std::uint32_t, std::pair<std::size_t, std::size_t>> entries;
  Trace trace;
  for (auto at = traces.spans.begin(); at != traces.spans.end();) {
    at = take_trace(traces.spans, at, trace);
    for (const Span& span : trace.spans()) entries.try_emplace(span.service);
    const Span& entry = *trace.entry();
    auto& [served, other] = entries[entry.service];
    ++(entry.kind == SpanKind::server ? served : other);
  }
  std::map<std::string, std::uint32_t> named;
  for (const auto& [service, counts] : entries) named[traces.services[service]] = service;
  const auto chosen = wanted ? named.find(*wanted)
                             : std::ranges::max_element(named, {}, [&entries](const auto& each) {
                                 return entries.at(each.second);
                               });
  std::vector<std::string> others;
  for (auto at = named.begin(); at != named.end(); ++at) {
    if (at != chosen) others.push_back(at->first);
  }
  if (chosen == named.end()) {
    throw spec::UsageError(fmt::format("the traces have no service \"{}\"; they have {}",
                                       printable(wanted.value_or("")), fmt::join(others, ", ")));
  }
  if (!wanted && !others.empty()) {
    notes.push_back(fmt::format("{} gets the requests from outside. --service takes another: {}.",
                                chosen->first, fmt::join(others, ", ")));
  }
  return chosen->second;
}

/// Finds one service's requests, and what each waited for.
class RequestFinder {
 public:
  RequestFinder(std::uint32_t service, bool serves, Traffic& into)
      : service_(service), serves_(serves), traffic_(into) {}

  void add(const Trace& trace) {
    std::map<const Span*, std::vector<Span>> waits;
    std::set<const Span*> wrappers;
    for (const Span& span : trace.spans()) {
      if (span.service != service_) continue;
      if (is_request(trace, span)) waits.try_emplace(&span);
      // A query may be made of calls. Otherwise the inner spans are the waits, as with retries.
      const Span* outer = is_wait(span) ? enclosing(trace, span) : nullptr;
      if (outer == nullptr || !is_wait(*outer)) continue;
      wrappers.insert(outer->kind == SpanKind::query && span.kind == SpanKind::call ? &span
                                                                                    : outer);
    }
    std::map<const Span*, std::int64_t> last_end;
    for (const Span& span : trace.spans()) {
      const Span* parent = trace.parent(span);
      const bool is_own = span.service == service_;
      // A callee's span stands for the call, where the caller recorded none.
      const bool is_callee = !is_own &&
                             (span.kind == SpanKind::server || span.kind == SpanKind::call) &&
                             parent != nullptr && parent->service == service_ && !is_wait(*parent);
      const bool is_awaited = is_callee || (is_own && is_wait(span) && !wrappers.contains(&span));
      if (!is_awaited && (serves_ || !is_own)) continue;
      const Span* request = owner(trace, span, waits);
      if (request == nullptr) continue;
      if (is_awaited) waits[request].push_back(is_callee ? as_call(span, *parent) : span);
      // A consumer's span may cover only the receipt of a message.
      if (!serves_ && is_own) last_end[request] = std::max(last_end[request], span.end);
    }
    for (auto& [request, own] : waits) {
      Span span = *request;
      span.end = std::max(span.end, last_end[request]);
      keep(span, own);
    }
  }

  std::size_t outliving() const { return outliving_; }

 private:
  /// The nearest ancestor that is more than a part of this service's own work.
  const Span* enclosing(const Trace& trace, const Span& span) const {
    const Span* found = trace.ancestor(span, [this](const Span& each) {
      return each.service != service_ || each.kind != SpanKind::internal;
    });
    return found != nullptr && found->service == service_ ? found : nullptr;
  }

  bool is_request(const Trace& trace, const Span& span) const {
    if (serves_ ? span.kind != SpanKind::server : is_wait(span)) return false;
    if (span.kind == SpanKind::internal) {
      return trace.parent(span) == nullptr || trace.parent(span)->service != service_;
    }
    const Span* outer = enclosing(trace, span);
    return outer == nullptr || outer->kind != span.kind;
  }

  /// Where a parent is missing, the request of this trace that was under way.
  const Span* owner(const Trace& trace, const Span& span,
                    const std::map<const Span*, std::vector<Span>>& requests) const {
    const Span* found = trace.ancestor(span, [&](const Span& each) {
      return requests.contains(&each) || each.service != service_ ||
             (serves_ && each.kind == SpanKind::consumer);
    });
    if (found != nullptr) return requests.contains(found) ? found : nullptr;
    for (const auto& [request, waits] : requests) {
      if (request != &span && request->start <= span.start && span.end <= request->end)
        return request;
    }
    return nullptr;
  }

  /// The callee's clock may be off, in which case only its duration is believed.
  static Span as_call(Span callee, const Span& parent) {
    const std::int64_t time = callee.end - callee.start;
    if (time <= parent.end - parent.start) {
      callee.start = std::clamp(callee.start, parent.start, parent.end - time);
      callee.end = callee.start + time;
    }
    callee.kind = SpanKind::call;
    return callee;
  }

  void keep(const Span& request, std::vector<Span>& waits) {
    outliving_ += std::erase_if(waits, [&request](const Span& wait) {
      return wait.end - late_close_ns > request.end || wait.start > request.end;
    });
    for (Span& wait : waits) {
      wait.start = std::max(wait.start, request.start);
      wait.end = std::clamp(wait.end, wait.start, request.end);
    }
    std::ranges::sort(waits, {}, [](const Span& wait) { return std::pair(wait.start, wait.end); });
    waits.shrink_to_fit();
    traffic_.requests.push_back({request, traffic_.storage.emplace_back(std::move(waits))});
  }

  std::uint32_t service_;
  bool serves_;  ///< If not, its requests are its consumers' and its outermost spans.
  Traffic& traffic_;
  std::size_t outliving_ = 0;
};

/// Finds the values that look like words, as in /users/alice, by their number. A segment that
/// many of the spans have is kept.
std::vector<Operation> with_parameters(const Export& traces, std::uint32_t service) {
  std::vector<Operation> operations;
  operations.reserve(traces.operations.size());
  std::vector<std::size_t> uses(traces.operations.size());
  for (const Span& span : traces.spans) uses[span.operation] += span.service == service ? 1 : 0;
  for (std::uint32_t at = 0; at < uses.size(); ++at) operations.push_back(traces.operations[at]);
  for (std::size_t depth = 0;; ++depth) {
    std::map<std::string, std::map<std::string, std::vector<std::uint32_t>>> siblings;
    for (std::uint32_t at = 0; at < uses.size(); ++at) {
      const Operation& operation = operations[at];
      const auto segments = segments_of(operation.path);
      if (uses[at] == 0 || operation.templated || segments.size() <= depth) continue;
      const std::string before = operation.path.substr(
          0, static_cast<std::size_t>(segments[depth].data() - operation.path.data()));
      siblings[operation.name + ' ' + before][std::string(segments[depth])].push_back(at);
    }
    if (siblings.empty()) return operations;
    for (const auto& [before, names] : siblings) {
      if (names.size() <= most_siblings) continue;
      std::map<std::string, std::size_t> counts;
      std::size_t total = 0;
      for (const auto& [name, members] : names) {
        for (const std::uint32_t at : members) counts[name] += uses[at];
        total += counts[name];
      }
      for (const auto& [name, members] : names) {
        if (counts[name] * 10 > total) continue;
        for (const std::uint32_t at : members) {
          std::string& path = operations[at].path;
          path.replace(static_cast<std::size_t>(segments_of(path)[depth].data() - path.data()),
                       name.size(), "{id}");
        }
      }
    }
  }
}

}  // namespace

Traffic traffic_of(Export traces, const std::optional<std::string>& service) {
  Traffic traffic{.notes = std::move(traces.notes)};
  if (const std::size_t repeats = sort_without_repeats(traces.spans); repeats > 0) {
    traffic.notes.push_back(fmt::format("Repeated spans, counted once: {}.", repeats));
  }
  const std::uint32_t chosen = choose_service(traces, service, traffic.notes);
  traffic.service = traces.services[chosen];

  std::vector<std::uint32_t> numbers;
  for (Operation& operation : with_parameters(traces, chosen)) {
    operation.templated = false;
    numbers.push_back(traffic.operations.number_of(operation));
  }
  bool serves = false;
  for (Span& span : traces.spans) {
    span.operation = numbers[span.operation];
    serves |= span.service == chosen && span.kind == SpanKind::server;
  }

  RequestFinder finder(chosen, serves, traffic);
  // The spans make room for the requests as they go.
  for (Trace trace; !traces.spans.empty(); finder.add(trace)) {
    traces.spans.erase(traces.spans.cbegin(),
                       take_trace(traces.spans, traces.spans.cbegin(), trace));
  }
  if (traffic.requests.empty()) {
    throw spec::UsageError(fmt::format(
        "\"{}\" only makes calls in these traces, and serves no request", traffic.service));
  }
  std::ranges::sort(traffic.requests, {},
                    [](const Request& r) { return std::pair(r.span.start, r.span.id); });
  if (!serves) {
    traffic.notes.emplace_back(
        "It has no server spans, so its messages and jobs stand as requests.");
  }
  if (finder.outliving() > 0) {
    traffic.notes.push_back(fmt::format(
        "Calls and queries left out because they outlive their request: {}.", finder.outliving()));
  }
  return traffic;
}

}  // namespace tandem::traces
