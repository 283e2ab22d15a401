#pragma once

#include <atomic>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "request.hpp"
#include "tandem/http/head.hpp"
#include "tandem/load/result.hpp"
#include "tandem/spec/load_request.hpp"
#include "transport.hpp"

namespace tandem::load {

/// Escapes what a request line cannot hold, and leaves the rest as it was typed.
std::string escape_target(std::string_view target);

/// Many servers answer 411 to these methods unless a length is given, even of nothing.
inline bool always_has_length(std::string_view method) {
  return method == "POST" || method == "PUT" || method == "PATCH";
}

void append_number(std::string& out, std::uint64_t number);

/// For the request that is number `sequence` of its route, counted from 0.
void append_value(std::string& out, const spec::Variable& variable, std::uint64_t sequence,
                  auto& generator) {
  const auto [random, least, most] = variable;
  if (random) return append_number(out, std::uniform_int_distribution(least, most)(generator));
  const std::uint64_t span = most - least;
  append_number(out, least + (sequence <= span ? sequence : sequence % (span + 1)));
}

/// A kind of request, made ready to send, and what its replies must be like.
struct Route {
  std::string name;
  bool background = false;

  struct Field {
    std::string name;
    std::vector<spec::TextPart> value;
  };

  /// HTTP/1.1: the request, up to a body that is large or varies. In that second case it stops
  /// short of the Content-Length.
  std::vector<spec::TextPart> text;
  /// HTTP/2: the head, without the length of a body that varies.
  std::vector<Field> fields;
  std::vector<spec::TextPart> varying_body;
  std::optional<spec::Body> body;
  std::string_view large_body;  ///< Within `body`. For HTTP/2, any that does not vary.
  bool counts_up = false;
  mutable std::atomic<std::uint64_t> sequence = 0;  ///< Shared by the threads.
  std::uint64_t stride = 1;

  bool is_head = false;
  bool is_idempotent = false;
  bool closes = false;  ///< The request says `Connection: close`.
  std::bitset<1000> expected_status;
  std::string expected_text;
};

/// All that a group of clients asks for. The threads share it.
class RequestMix {
 public:
  RequestMix(const std::vector<spec::RequestSpec>& requests, const Target& target,
             bool no_keepalive);

  /// Leaves the other numbers of each sequence to the other ranks.
  void take_turns(std::uint64_t first, std::size_t ranks);
  /// How far the sequence that got furthest has come from its first number.
  std::uint64_t numbers_used() const;

  const Route& route(std::size_t index) const { return routes_[index]; }
  const std::vector<double>& weights() const { return weights_; }
  /// Whether any route leaves its connection open.
  bool keeps_alive() const { return keeps_alive_; }
  bool is_secure() const { return is_secure_; }
  std::vector<RouteResult> blank_results() const;

 private:
  std::vector<Route> routes_;
  bool is_secure_;
  std::uint64_t first_number_ = 0;
  std::vector<double> weights_;
  bool keeps_alive_ = false;
};

/// One thread's draws from a request mix.
class RequestBuilder {
 public:
  RequestBuilder(const RequestMix& mix, const std::mt19937_64& random);

  const RequestMix& mix() const { return mix_; }
  std::uint32_t pick_route() { return mix_.weights().size() == 1 ? 0 : routes_(random_); }
  /// As `pick_route` would for so many requests, in constant time: how many go to each route.
  const std::vector<std::uint64_t>& share_out(std::uint64_t requests);

  /// Appends a request to `out`, and returns its remainder: a large body is not copied. A request
  /// that was sent before gets the same values again.
  std::string_view write(Request& request, std::string& out) {
    const Route& route = mix_.route(request.route);
    if (route.text.size() == 1 && route.varying_body.empty()) {
      out += route.text[0].literal;
    } else {
      write_varying(request, out);
    }
    return route.large_body;
  }

  struct Message {
    std::span<const http::Field> fields;  ///< Valid until the next call.
    std::string_view body;
  };
  /// A request for HTTP/2. A body that varies is kept in `store`.
  Message message(Request& request, std::string& store);

 private:
  class Values;

  Values values_of(Request& request);
  void write_varying(Request& request, std::string& out);

  const RequestMix& mix_;
  std::mt19937_64 random_;
  std::uint64_t salt_;
  std::uint64_t numbered_ = 0;  ///< Requests of the routes that have no sequence.
  std::discrete_distribution<std::uint32_t> routes_;
  std::vector<std::uint64_t> shares_;
  std::string body_;
  std::vector<http::Field> fields_;
  std::vector<std::string> values_;
};

}  // namespace tandem::load
