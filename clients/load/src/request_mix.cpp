#include "request_mix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "tandem/http/multiplexer.hpp"
#include "tandem/http/writer.hpp"
#include "users/user.hpp"

namespace tandem::load {
namespace {

bool has_sequence(const std::vector<spec::TextPart>& parts) {
  return std::ranges::any_of(
      parts, [](const auto& part) { return part.variable && !part.variable->random; });
}

/// A generator that costs nothing to seed.
struct SplitMix64 {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }

  result_type operator()() {
    result_type bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  result_type state;
};

void compose_text(Route& route, const http::RequestHead& head, std::string_view body) {
  std::string text;
  http::append_request_head(text, head);
  const bool varies = !route.varying_body.empty();
  if (varies) text.replace(text.size() - 2, 2, "Content-Length: ");
  route.text = spec::split_variables(text);
  if (!varies && body.size() <= 8192) route.text.back().literal += body;
  if (!varies && body.size() > 8192) route.large_body = body;
  route.counts_up = route.counts_up || has_sequence(route.text);
}

void compose_fields(Route& route, const http::RequestHead& head, std::string_view body,
                    bool secure) {
  const auto add = [&route](std::string_view name, std::string_view value) {
    route.fields.push_back({std::string(name), spec::split_variables(value)});
    route.counts_up = route.counts_up || has_sequence(route.fields.back().value);
  };
  const http::Head given{.fields = {head.fields.begin(), head.fields.end()}};
  add(":method", head.method);
  add(":scheme", secure ? "https" : "http");
  add(":authority", given.find("Host").value_or(head.host));
  add(":path", head.target);
  for (const auto& [name, value] : head.fields) {
    if (!http::is_connection_specific(name) && !http::equals_ignoring_case(name, "Host"))
      add(name, value);
  }
  if (head.framing == http::Framing::length && !given.find("Content-Length"))
    add("content-length", std::to_string(head.content_length));
  if (route.varying_body.empty()) route.large_body = body;
}

void compose(Route& route, const spec::RequestSpec& request, const Target& target) {
  const net::Url& url = target.url;
  http::Head given;
  for (const auto& [name, value] : request.headers) given.fields.push_back({name, value});
  const std::string credentials = net::basic_authorization(url.credentials);
  if (!url.credentials.empty() && !given.find("Authorization"))
    given.fields.push_back({"Authorization", credentials});
  route.closes =
      route.closes || http::equals_ignoring_case(given.find("Connection").value_or(""), "close");

  route.body = request.body;
  if (request.body && !request.body->verbatim())
    route.varying_body = spec::split_variables(request.body->bytes());
  if (route.varying_body.size() == 1) {
    route.body = spec::Body(std::move(route.varying_body[0].literal));
    route.varying_body.clear();
  }
  const std::string_view body = route.body ? route.body->bytes() : std::string_view();
  const bool varies = !route.varying_body.empty();
  const bool has_body = request.body || always_has_length(request.method);

  const std::string path = escape_target(request.path.empty() ? url.target : request.path);
  const http::Framing framing = has_body && !varies ? http::Framing::length : http::Framing::none;
  const http::RequestHead head{request.method, path,        url.authority, given.fields,
                               framing,        body.size(), !route.closes};
  route.counts_up = has_sequence(route.varying_body);
  if (target.http2) return compose_fields(route, head, body, url.secure);
  compose_text(route, head, body);
}

}  // namespace

std::string escape_target(std::string_view target) {
  std::string escaped;
  for (const char c : target) {
    const auto byte = static_cast<unsigned char>(c);
    escaped += byte > ' ' && byte < 0x7f ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

void append_number(std::string& out, std::uint64_t number) {
  const fmt::format_int digits(number);
  out.append(digits.data(), digits.size());
}

RequestMix::RequestMix(const std::vector<spec::RequestSpec>& requests, const Target& target,
                       bool no_keepalive)
    : routes_(requests.size()), is_secure_(target.url.secure) {
  for (const spec::RequestSpec& request : requests) {
    Route& route = routes_[weights_.size()];
    weights_.push_back(request.weight);
    route.name = request.name;
    if (route.name == request.method)
      route.name += ' ' + target.url.target.substr(0, target.url.target.find('?'));
    route.background = request.background;
    route.is_head = request.method == "HEAD";
    route.is_idempotent = http::is_idempotent(request.method);
    route.closes = no_keepalive;
    route.expected_text = request.expect_body;
    for (const auto [least, most] : request.expect_status) {
      for (unsigned status = least; status <= most; ++status) route.expected_status.set(status);
    }
    compose(route, request, target);
    keeps_alive_ = keeps_alive_ || !route.closes;
  }
}

void RequestMix::take_turns(std::uint64_t first, std::size_t ranks) {
  first_number_ = first;
  for (Route& route : routes_) {
    route.sequence = first;
    route.stride = ranks;
  }
}

std::uint64_t RequestMix::numbers_used() const {
  std::uint64_t most = 0;
  for (const Route& route : routes_) most = std::max(most, route.sequence - first_number_);
  return most;
}

std::vector<RouteResult> RequestMix::blank_results() const {
  std::vector<RouteResult> results(routes_.size());
  for (std::size_t i = 0; i < routes_.size(); ++i) {
    results[i].name = routes_[i].name;
    results[i].background = routes_[i].background;
  }
  return results;
}

RequestBuilder::RequestBuilder(const RequestMix& mix, const std::mt19937_64& random)
    : mix_(mix),
      random_(random),
      salt_(random_()),
      routes_(mix.weights().begin(), mix.weights().end()),
      shares_(mix.weights().size()) {}

const std::vector<std::uint64_t>& RequestBuilder::share_out(std::uint64_t requests) {
  const std::vector<double>& weights = mix_.weights();
  double remaining = std::accumulate(weights.begin(), weights.end(), 0.0);
  // A journey's later requests have no weight.
  std::size_t last = weights.size() - 1;
  while (last > 0 && weights[last] == 0) --last;
  for (std::size_t i = 0; i < last; ++i) {
    if (weights[i] == 0) continue;
    const double chance = weights[i] / std::max(remaining, weights[i]);
    shares_[i] = std::binomial_distribution<std::uint64_t>(requests, chance)(random_);
    requests -= shares_[i];
    remaining -= weights[i];
  }
  shares_[last] = requests;
  return shares_;
}

/// The values of one request's variables.
class RequestBuilder::Values {
 public:
  Values(std::uint64_t sequence, std::uint64_t seed) : sequence_(sequence), random_{seed} {}

  void fill_in(const std::vector<spec::TextPart>& parts, std::string& out) {
    for (const auto& [literal, variable] : parts) {
      out += literal;
      if (!variable) return;
      append_value(out, *variable, sequence_, random_);
    }
  }

 private:
  std::uint64_t sequence_;
  SplitMix64 random_;
};

RequestBuilder::Values RequestBuilder::values_of(Request& request) {
  const Route& route = mix_.route(request.route);
  if (!request.was_sent) {
    request.number = route.counts_up
                         ? route.sequence.fetch_add(route.stride, std::memory_order_relaxed)
                         : numbered_++;
  }
  return {request.number, SplitMix64{salt_ + request.number}() + request.route};
}

RequestBuilder::Message RequestBuilder::message(Request& request, std::string& store) {
  if (request.user != nullptr) {
    const std::string_view body =
        request.user->outgoing().list(mix_.is_secure(), fields_, body_, store);
    return {fields_, body};
  }
  const Route& route = mix_.route(request.route);
  Values values = values_of(request);
  fields_.resize(route.fields.size());
  if (values_.size() <= fields_.size()) values_.resize(fields_.size() + 1);
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const auto& [name, value] = route.fields[i];
    fields_[i] = {name, value[0].literal};
    if (value.size() == 1) continue;
    values_[i].clear();
    values.fill_in(value, values_[i]);
    fields_[i].value = values_[i];
  }
  if (route.varying_body.empty()) return {fields_, route.large_body};
  store.clear();
  values.fill_in(route.varying_body, store);
  values_.back() = std::to_string(store.size());
  fields_.push_back({"content-length", values_.back()});
  return {fields_, store};
}

void RequestBuilder::write_varying(Request& request, std::string& out) {
  const Route& route = mix_.route(request.route);
  Values values = values_of(request);
  values.fill_in(route.text, out);
  if (!route.varying_body.empty()) {
    body_.clear();
    values.fill_in(route.varying_body, body_);
    append_number(out, body_.size());
    out.append("\r\n\r\n").append(body_);
  }
}

}  // namespace tandem::load
