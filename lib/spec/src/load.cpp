#include "tandem/spec/load.hpp"

#include <algorithm>
#include <cmath>

#include "tandem/http/head.hpp"

namespace tandem::spec {
namespace {

void inherit_headers(RequestSpec& request, const RequestSpec& base) {
  std::vector<Header> headers = base.headers;
  std::erase_if(headers, [&request](const Header& general) {
    return std::ranges::any_of(request.headers, [&general](const Header& own) {
      return http::equals_ignoring_case(own.name, general.name);
    });
  });
  request.headers.insert(request.headers.begin(), headers.begin(), headers.end());
}

RequestSpec completed(RequestSpec request, const RequestSpec& base) {
  inherit_headers(request, base);
  if (!request.body && request.method != "GET" && request.method != "HEAD")
    request.body = base.body;
  if (request.method.empty()) request.method = base.method;
  if (request.method.empty()) request.method = request.body ? "POST" : "GET";
  if (request.path.empty()) request.path = base.path;
  if (request.expect_status.empty()) request.expect_status = base.expect_status;
  if (request.expect_status.empty()) request.expect_status = {{200, 299}, {304, 304}};
  if (request.expect_body.empty()) request.expect_body = base.expect_body;
  if (request.name.empty()) {
    request.name = request.path.empty() ? request.method : request.method + ' ' + request.path;
  }
  return request;
}

RequestSpec completed_for(const LoadSpec& spec, RequestSpec request, const RequestSpec& base) {
  request = completed(std::move(request), base);
  if (spec.compressed)
    inherit_headers(request, {.headers = {{"Accept-Encoding", "gzip, br, zstd"}}});
  return request;
}

double seconds_in(Duration duration) { return std::chrono::duration<double>(duration).count(); }

std::vector<RequestSpec> completed_mix(const LoadSpec& spec, bool slow) {
  std::vector<RequestSpec> requests;
  for (const RequestSpec& entry : spec.mix) {
    if (entry.slow == slow) requests.push_back(completed_for(spec, entry, spec.request));
  }
  return requests;
}

}  // namespace

bool is_open_load(const LoadSpec& spec) {
  return spec.rate || !spec.stages.empty() || spec.find_capacity ||
         (!spec.replay.empty() && spec.speed != LoadSpec::max_speed);
}

std::size_t connections_of(const LoadSpec& spec) {
  if (spec.connections) return *spec.connections;
  if (!spec.user_stages.empty()) return (users_of(spec) + spec.streams - 1) / spec.streams;
  return is_open_load(spec) ? 10'000 : 10;
}

std::size_t users_of(const LoadSpec& spec) {
  if (spec.user_stages.empty()) return spec.connections.value_or(10) * spec.streams;
  double peak = 0;
  for (const Stage& stage : spec.user_stages) peak = std::max({peak, stage.from, stage.to});
  return static_cast<std::size_t>(std::ceil(std::min(peak, 1e12)));
}

double arrivals_of(const LoadSpec& spec) {
  const double first_rate = spec.stages.empty() ? spec.rate.value_or(0) : spec.stages[0].from;
  double count = first_rate * seconds_in(spec.warmup);
  if (spec.requests) return count + static_cast<double>(*spec.requests);
  if (spec.stages.empty()) count += first_rate * seconds_in(window_of(spec).value_or(Duration{}));
  for (const auto& [duration, from, to] : spec.stages)
    count += (from + to) / 2 * seconds_in(duration);
  return count;
}

std::size_t depth_of(const LoadSpec& spec) { return spec.http2 ? spec.streams : spec.pipeline; }

std::optional<Duration> window_of(const LoadSpec& spec) {
  if (spec.requests) return std::nullopt;
  if (!spec.replay.empty()) return spec.duration;
  const std::vector<Stage>& stages = spec.stages.empty() ? spec.user_stages : spec.stages;
  if (stages.empty())
    return spec.duration.value_or(std::chrono::seconds(spec.find_capacity ? 2 : 10));
  Duration total{};
  for (const Stage& stage : stages) total += stage.duration;
  return total;
}

Duration interval_of(const LoadSpec& spec) {
  using namespace std::chrono_literals;
  const Duration window = window_of(spec).value_or(10s);
  if (spec.interval) return *spec.interval;
  if (window < 10s) return 100ms;
  return window <= 24h ? 1s : 1h;
}

std::vector<RequestSpec> requests_of(const LoadSpec& spec) {
  std::vector<RequestSpec> requests = completed_mix(spec, false);
  if (std::ranges::all_of(requests, &RequestSpec::background)) {
    requests.insert(requests.begin(), completed_for(spec, spec.request, {}));
  }
  return requests;
}

std::vector<RequestSpec> slow_requests_of(const LoadSpec& spec) {
  std::vector<RequestSpec> requests = completed_mix(spec, true);
  return requests.empty() ? requests_of(spec) : requests;
}

bool has_named_values(const RequestSpec& request, std::string_view url) {
  std::vector<std::string_view> texts = templates_of(request);
  if (request.path.empty()) texts.push_back(url);
  return std::ranges::any_of(texts, [](std::string_view text) {
    return std::ranges::any_of(split_template(text),
                               [](const TemplatePart& part) { return !part.name.empty(); });
  });
}

bool has_users(const LoadSpec& spec) {
  return !spec.journeys.empty() || !spec.user_stages.empty() || !spec.replay.empty() ||
         spec.cookies || spec.follow_redirects ||
         std::ranges::any_of(requests_of(spec), [&](const auto& request) {
           return has_named_values(request, spec.url);
         });
}

bool needs_whole_window(const LoadSpec& spec) {
  return !spec.journeys.empty() || !spec.user_stages.empty() || !spec.replay.empty() ||
         spec.cookies || uses_up_rows(spec);
}

bool uses_up_rows(const LoadSpec& spec) {
  return is_open_load(spec) &&
         std::ranges::count(spec.data, DataFile::Order::unique, &DataFile::order) != 0;
}

Duration pauses_of(const LoadSpec& spec) {
  Duration longest{};
  for (const Journey& journey : spec.journeys) {
    Duration sum{};
    for (const JourneyStep& step : journey.steps) sum += step.think ? step.think->mean : spec.think;
    longest = std::max(longest, sum);
  }
  return longest;
}

std::vector<Journey> journeys_of(const LoadSpec& spec) {
  std::vector<Journey> journeys;
  for (RequestSpec& route :
       spec.journeys.empty() ? requests_of(spec) : completed_mix(spec, false)) {
    Journey& journey =
        journeys.emplace_back(Journey{.weight = route.weight, .cookies = spec.cookies});
    journey.steps.push_back(
        {.request = std::move(route), .follow_redirects = spec.follow_redirects});
  }
  for (const Journey& given : spec.journeys) {
    for (JourneyStep& step : journeys.emplace_back(given).steps) {
      if (!step.think) step.request = completed_for(spec, step.request, spec.request);
    }
  }
  return journeys;
}

}  // namespace tandem::spec
