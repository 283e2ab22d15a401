#include "script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "tandem/http/writer.hpp"

namespace tandem::load {
namespace {

/// Escapes what a request line cannot hold, and leaves the rest as it was typed.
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

bool has_sequence(const std::vector<spec::TextPart>& parts) {
  return std::ranges::any_of(
      parts, [](const auto& part) { return part.variable && !part.variable->random; });
}

void compose(Route& route, const spec::RequestSpec& request, const net::Url& url) {
  http::Head given;
  for (const auto& [name, value] : request.headers) given.fields.push_back({name, value});
  const std::string credentials = net::basic_authorization(url.credentials);
  if (!url.credentials.empty() && !given.find("Authorization"))
    given.fields.push_back({"Authorization", credentials});
  route.closes =
      route.closes || http::equals_ignoring_case(given.find("Connection").value_or(""), "close");

  const std::string_view body = request.body ? request.body->bytes : std::string_view();
  if (request.body && !request.body->verbatim) route.varying_body = spec::split_variables(body);
  if (route.varying_body.size() == 1) route.varying_body.clear();
  const bool varies = !route.varying_body.empty();
  // Many servers answer 411 to these methods unless a length is given, even of nothing.
  const bool has_body = request.body || request.method == "POST" || request.method == "PUT" ||
                        request.method == "PATCH";

  std::string head;
  const std::string target = escape_target(request.path.empty() ? url.target : request.path);
  http::append_request_head(
      head, {request.method, target, url.authority, given.fields,
             has_body && !varies ? http::Framing::length : http::Framing::none, body.size(),
             !route.closes});
  if (varies) head.replace(head.size() - 2, 2, "Content-Length: ");
  route.text = spec::split_variables(head);
  if (!varies) (body.size() <= 8192 ? route.text.back().literal : route.large_body) += body;
  route.counts_up = has_sequence(route.text) || has_sequence(route.varying_body);
}

}  // namespace

Script::Script(const std::vector<spec::RequestSpec>& requests, const Target& target,
               bool no_keepalive)
    : routes_(requests.size()) {
  for (const spec::RequestSpec& request : requests) {
    Route& route = routes_[weights_.size()];
    weights_.push_back(request.weight);
    route.name = request.name;
    if (route.name == request.method)
      route.name += ' ' + target.url.target.substr(0, target.url.target.find('?'));
    route.background = request.background;
    route.is_head = request.method == "HEAD";
    route.closes = no_keepalive;
    route.expected_text = request.expect_body;
    for (const auto [least, most] : request.expect_status) {
      for (unsigned status = least; status <= most; ++status) route.expected_status.set(status);
    }
    compose(route, request, target.url);
  }
}

std::vector<RouteResult> Script::blank_results() const {
  std::vector<RouteResult> results(routes_.size());
  for (std::size_t i = 0; i < routes_.size(); ++i) {
    results[i].name = routes_[i].name;
    results[i].background = routes_[i].background;
  }
  return results;
}

RequestMaker::RequestMaker(const Script& script, const std::mt19937_64& random)
    : script_(script),
      random_(random),
      routes_(script.weights().begin(), script.weights().end()),
      shares_(script.weights().size()) {}

const std::vector<std::uint64_t>& RequestMaker::share_out(std::uint64_t requests) {
  const std::vector<double>& weights = script_.weights();
  double remaining = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t i = 0; i + 1 < weights.size(); ++i) {
    const double chance = weights[i] / std::max(remaining, weights[i]);
    shares_[i] = std::binomial_distribution<std::uint64_t>(requests, chance)(random_);
    requests -= shares_[i];
    remaining -= weights[i];
  }
  shares_.back() = requests;
  return shares_;
}

void RequestMaker::write_varying(const Route& route, std::string& out) {
  const std::uint64_t sequence =
      route.counts_up ? route.sequence.fetch_add(1, std::memory_order_relaxed) : 0;
  fill_in(route.text, sequence, out);
  if (!route.varying_body.empty()) {
    body_.clear();
    fill_in(route.varying_body, sequence, body_);
    append_number(out, body_.size());
    out.append("\r\n\r\n").append(body_);
  }
}

void RequestMaker::fill_in(const std::vector<spec::TextPart>& parts, std::uint64_t sequence,
                           std::string& out) {
  for (const auto& [literal, variable] : parts) {
    out += literal;
    if (!variable) return;
    const auto [random, least, most] = *variable;
    if (random) {
      append_number(out, std::uniform_int_distribution(least, most)(random_));
    } else {
      append_number(out,
                    least + (sequence <= most - least ? sequence : sequence % (most - least + 1)));
    }
  }
}

}  // namespace tandem::load
