#include "tandem/spec/load.hpp"

#include <algorithm>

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

std::vector<RequestSpec> completed_mix(const LoadSpec& spec, bool slow) {
  std::vector<RequestSpec> requests;
  for (const RequestSpec& entry : spec.mix) {
    if (entry.slow == slow) requests.push_back(completed(entry, spec.request));
  }
  return requests;
}

}  // namespace

bool is_open_load(const LoadSpec& spec) {
  return spec.rate || !spec.stages.empty() || spec.find_capacity;
}

std::size_t connections_of(const LoadSpec& spec) {
  return spec.connections.value_or(is_open_load(spec) ? 10'000 : 10);
}

std::size_t depth_of(const LoadSpec& spec) { return spec.http2 ? spec.streams : spec.pipeline; }

std::optional<Duration> window_of(const LoadSpec& spec) {
  if (spec.requests) return std::nullopt;
  if (spec.stages.empty())
    return spec.duration.value_or(std::chrono::seconds(spec.find_capacity ? 2 : 10));
  Duration total{};
  for (const Stage& stage : spec.stages) total += stage.duration;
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
    requests.insert(requests.begin(), completed(spec.request, {}));
  }
  return requests;
}

std::vector<RequestSpec> slow_requests_of(const LoadSpec& spec) {
  std::vector<RequestSpec> requests = completed_mix(spec, true);
  return requests.empty() ? requests_of(spec) : requests;
}

}  // namespace tandem::spec
