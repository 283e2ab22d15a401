#include "tandem/load/json.hpp"

#include <fmt/format.h>

#include <boost/json/value.hpp>
#include <cmath>

#include "clock.hpp"
#include "tandem/load/merge.hpp"

namespace tandem::load {
namespace {

namespace json = boost::json;

/// Fills an object member by member, which compiles much faster than nested initialiser lists.
class ObjectBuilder {
 public:
  ObjectBuilder&& add(std::string_view name, json::value value) && {
    object_.insert_or_assign(name, std::move(value));
    return std::move(*this);
  }
  operator json::value() && { return std::move(object_); }

 private:
  json::object object_;
};

double rounded(double value, double per_unit) { return std::round(value * per_unit) / per_unit; }
double in_microseconds(Duration duration) {
  return rounded(static_cast<double>(duration.count()) / 1e3, 100);
}
json::value null_unless(bool known, json::value value) {
  return known ? std::move(value) : nullptr;
}

template <class Range, class Convert>
json::value list_of(const Range& items, Convert convert) {
  json::array list;
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

json::value summary_of(const stats::Histogram& histogram) {
  const auto figure = [&histogram](Duration value) {
    return null_unless(!histogram.empty(), in_microseconds(value));
  };
  return ObjectBuilder()
      .add("count", histogram.count())
      .add("min", figure(histogram.min()))
      .add("mean", figure(histogram.mean()))
      .add("p50", figure(histogram.percentile(50)))
      .add("p75", figure(histogram.percentile(75)))
      .add("p90", figure(histogram.percentile(90)))
      .add("p99", figure(histogram.percentile(99)))
      .add("p99_9", figure(histogram.percentile(99.9)))
      .add("p99_99", figure(histogram.percentile(99.99)))
      .add("max", figure(histogram.max()));
}

json::value outcomes_of(const Requests& requests, bool native) {
  return ObjectBuilder()
      .add("scheduled", null_unless(native, requests.scheduled))
      .add("ok", requests.ok)
      .add("bad_status", requests.bad_status)
      .add("bad_body", null_unless(native, requests.bad_body))
      .add("io_error", requests.io_error)
      .add("timeout", requests.timeout)
      .add("unsent", null_unless(native, requests.unsent));
}

ObjectBuilder with_figures(ObjectBuilder members, const Figures& figures, bool native = true) {
  return std::move(members)
      .add("goodput_rps", rounded(figures.goodput_rps, 1000))
      .add("requests", outcomes_of(figures.requests, native))
      .add("resent", null_unless(native, figures.resent))
      .add("body_bytes", null_unless(native, figures.body_bytes))
      .add("latency_us", summary_of(figures.latency))
      .add("first_byte_us", null_unless(native, summary_of(figures.first_byte)))
      .add("events", null_unless(native, figures.events))
      .add("event_gap_us", null_unless(native, summary_of(figures.event_gap)));
}

json::value describe(const Sample& sample) {
  return ObjectBuilder()
      .add("status", sample.status)
      .add("content_type", json::string(sample.content_type))
      .add("length", sample.length)
      .add("body_hash", json::string(fmt::format("{:016x}", sample.body_hash)))
      .add("varies", sample.varies);
}

json::value describe(const SlowClients& slow) {
  return with_figures(ObjectBuilder().add("clients", slow.clients), slow)
      .add("unfinished", slow.unfinished)
      .add("read_bytes", slow.read_bytes)
      .add("sent_bytes", slow.sent_bytes);
}

json::value describe(const IdleConnections& idle) {
  return ObjectBuilder().add("asked", idle.asked).add("held", idle.held);
}

json::value describe(const Tls& tls) {
  return ObjectBuilder()
      .add("version", null_unless(!tls.version.empty(), json::string(tls.version)))
      .add("cipher", null_unless(!tls.cipher.empty(), json::string(tls.cipher)))
      .add("group", null_unless(!tls.group.empty(), json::string(tls.group)))
      .add("handshake_us", summary_of(tls.handshake));
}

json::value describe(const SloOutcome& slo) {
  const auto term = [](const SloOutcome::Term& checked) -> json::value {
    const double unit = checked.term.figure == spec::SloTerm::Figure::errors ? 1 : 1e3;
    return ObjectBuilder()
        .add("term", json::string(checked.term.text))
        .add("measured",
             null_unless(checked.measured.has_value(), checked.measured.value_or(0) / unit))
        .add("met", checked.met);
  };
  return ObjectBuilder().add("met", slo.met).add("terms", list_of(slo.terms, term));
}

json::value describe(const Capacity& capacity) {
  const auto step = [](const Capacity::Step& tried) -> json::value {
    return ObjectBuilder()
        .add("rate_rps", rounded(tried.rate, 1000))
        .add("goodput_rps", rounded(tried.goodput_rps, 1000))
        .add("p99_us", null_unless(tried.p99 > Duration::zero(), in_microseconds(tried.p99)))
        .add("error_rate", tried.error_rate)
        .add("met", tried.met);
  };
  return ObjectBuilder()
      .add("lower_bound", capacity.lower_bound)
      .add("steps", list_of(capacity.steps, step));
}

json::value describe_route(const RouteResult& route) {
  return with_figures(ObjectBuilder()
                          .add("name", json::string(route.name))
                          .add("background", route.background),
                      route)
      .add("sample", route.sample ? describe(*route.sample) : nullptr);
}

ObjectBuilder with_passes(ObjectBuilder members, const JourneyResult& journey) {
  return std::move(members)
      .add("started", journey.started)
      .add("finished", journey.finished)
      .add("failed", journey.failed)
      .add("unfinished", journey.started - journey.finished - journey.failed)
      .add("latency_us", summary_of(journey.latency))
      .add("duration_us", summary_of(journey.duration));
}

json::value describe(const std::vector<JourneyResult>& journeys) {
  JourneyResult all;
  for (const JourneyResult& journey : journeys) merge(all, journey);
  return with_passes({}, all).add("each", list_of(journeys, [](const auto& one) -> json::value {
                                    return with_passes(
                                        ObjectBuilder().add("name", json::string(one.name)), one);
                                  }));
}

json::value describe(const Failure& failure) {
  return ObjectBuilder()
      .add("route", json::string(failure.route))
      .add("outcome", failure.is_bad_body ? "bad_body" : "bad_status")
      .add("status", failure.status)
      .add("cause", null_unless(!failure.cause.empty(), json::string(failure.cause)))
      .add("body", json::string(failure.body));
}

json::value describe(const Replay& replay) {
  const auto tally = [](const Replay::Tally& some) -> json::value {
    return ObjectBuilder()
        .add("reason", json::string(some.reason))
        .add("count", some.count)
        .add("first", some.first);
  };
  return ObjectBuilder()
      .add("requests", replay.requests)
      .add("skipped", list_of(replay.skipped, tally))
      .add("altered", list_of(replay.altered, tally));
}

json::value describe_interval(const Interval& interval) {
  const auto figure = [&interval](Duration value) {
    return null_unless(interval.max > Duration::zero(), in_microseconds(value));
  };
  return ObjectBuilder()
      .add("t_s", in_seconds(interval.start))
      .add("duration_s", in_seconds(interval.length))
      .add("goodput_rps",
           rounded(static_cast<double>(interval.ok) / in_seconds(interval.length), 1000))
      .add("ok", interval.ok)
      .add("errors", interval.errors)
      .add("p50_us", figure(interval.p50))
      .add("p90_us", figure(interval.p90))
      .add("p99_us", figure(interval.p99))
      .add("max_us", figure(interval.max));
}

json::value describe_bucket(const stats::Histogram::Bucket& bucket) {
  json::array pair;
  pair.emplace_back(static_cast<double>(bucket.value.count()) / 1e3);
  pair.emplace_back(bucket.count);
  return pair;
}

json::value describe_generator(const Generator& generator, bool native) {
  return ObjectBuilder()
      .add("limit", json::string(name_of(generator.limit)))
      .add("threads", generator.threads)
      .add("cpu_share", rounded(generator.cpu_share, 1000))
      .add("lateness_us", null_unless(native, summary_of(generator.lateness)))
      .add("waited_for_connection", null_unless(native, generator.waited_for_connection))
      .add("waited_for_handshakes", null_unless(native, generator.waited_for_handshakes));
}

json::value describe_rank(const Rank& rank) {
  return ObjectBuilder()
      .add("host", json::string(rank.host))
      .add("clock_offset_us", in_microseconds(rank.clock_offset))
      .add("clock_error_us", in_microseconds(rank.clock_error))
      .add("scheduled", rank.scheduled)
      .add("cpu_share", rounded(rank.cpu_share, 1000));
}

json::value counts_by_name(const auto& counts) {
  json::object object;
  for (const auto& [name, count] : counts) object[fmt::to_string(name)] = count;
  return object;
}

}  // namespace

json::object to_json(const Result& result) {
  const bool native = result.engine == spec::Engine::native;
  const auto sentence = [](const std::string& text) { return json::string(text); };
  ObjectBuilder head = ObjectBuilder()
                           .add("format", 1)
                           .add("engine", native ? "native" : "wrk")
                           .add("duration_s", in_seconds(result.duration));
  json::value all =
      with_figures(std::move(head), result, native)
          .add("from_send_us", null_unless(!result.from_send.empty(), summary_of(result.from_send)))
          .add("failures",
               null_unless(native, list_of(result.failures,
                                           [](const auto& kind) { return describe(kind.second); })))
          .add("status", null_unless(native, counts_by_name(result.status)))
          .add("io_errors", counts_by_name(result.io_errors))
          .add("connections", ObjectBuilder()
                                  .add("opened", null_unless(native, result.connections_opened))
                                  .add("starved", null_unless(native, result.connections_starved)))
          .add("protocol", result.http2 ? "HTTP/2" : "HTTP/1.1")
          .add("tls", result.tls ? describe(*result.tls) : nullptr)
          .add("read_bytes", result.read_bytes)
          .add("sent_bytes", null_unless(native, result.sent_bytes))
          .add("valid", result.valid)
          .add("problems", list_of(result.problems, sentence))
          .add("interrupted", result.interrupted)
          .add("unfinished", null_unless(native, result.unfinished))
          .add("generator", describe_generator(result.generator, native));
  json::object& object = all.get_object();
  if (!result.journeys.empty()) object["journeys"] = describe(result.journeys);
  if (result.replay) object["replay"] = describe(*result.replay);
  if (result.slo) object["slo"] = describe(*result.slo);
  if (result.capacity) {
    object["capacity_rps"] = rounded(result.capacity->rps, 1000);
    object["capacity"] = describe(*result.capacity);
  }
  if (result.slow_clients) object["slow_clients"] = describe(*result.slow_clients);
  if (result.idle_connections) object["idle_connections"] = describe(*result.idle_connections);
  if (!result.ranks.empty()) {
    const ClockSkew clocks = clock_skew_of(result.ranks);
    object["ranks"] = list_of(result.ranks, describe_rank);
    object["clock_skew_us"] = in_microseconds(clocks.skew);
    object["clock_skew_error_us"] = in_microseconds(clocks.error);
  }
  object["routes"] = null_unless(native, list_of(result.routes, describe_route));
  object["series"] = null_unless(native, list_of(result.series, describe_interval));
  object["histogram_us"] = list_of(result.latency.buckets(), describe_bucket);
  return std::move(object);
}

}  // namespace tandem::load
