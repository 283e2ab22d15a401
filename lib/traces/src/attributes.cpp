#include "attributes.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <unordered_map>

#include "names.hpp"

namespace tandem::traces {
namespace {

using namespace std::string_view_literals;

/// Bounds the memory that names with values in them can take.
constexpr std::uint32_t most_operations = 200'000;

constexpr std::array http_methods = {"GET"sv,    "POST"sv, "PUT"sv,    "PATCH"sv,
                                     "DELETE"sv, "HEAD"sv, "OPTIONS"sv};
constexpr std::array sql_verbs = {"SELECT"sv, "INSERT"sv, "UPDATE"sv, "DELETE"sv, "MERGE"sv};
/// Older instrumentation marks a query only by the name of its peer.
constexpr std::array database_peers = {"MYSQL"sv, "POSTGRES"sv,  "POSTGRESQL"sv, "MONGODB"sv,
                                       "REDIS"sv, "MEMCACHED"sv, "MEMCACHE"sv,   "CASSANDRA"sv};

std::string in_capitals(std::string_view text) {
  std::string capitals(text);
  for (char& c : capitals) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return capitals;
}

bool is_among(const auto& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::string first_word(std::string_view text) {
  const auto is_alpha = [](unsigned char c) { return std::isalpha(c) != 0; };
  text = text.substr(0, 20);
  return in_capitals({text.begin(), std::ranges::find_if_not(text, is_alpha)});
}

bool reads_as_sql(std::string_view name) {
  if (!is_among(sql_verbs, first_word(name))) return false;
  const std::string text = in_capitals(name);
  return std::ranges::any_of(std::array{" FROM ", " INTO ", " SET "},
                             [&text](const char* word) { return text.find(word) != text.npos; });
}

/// The same for statements that differ only in their literals.
std::uint64_t hash_of_statement(std::string_view sql) {
  std::string letters;
  bool quoted = false;
  for (const char c : sql) {
    quoted = quoted != (c == '\'');
    if (!quoted && std::isalpha(static_cast<unsigned char>(c)) != 0) letters += c;
  }
  return std::hash<std::string>()(letters);
}

SpanKind kind_of(const Attributes& span) {
  const std::string kind = in_capitals(span.kind);
  if (kind.ends_with("SERVER")) return SpanKind::server;
  if (kind.ends_with("CONSUMER")) return SpanKind::consumer;
  if (kind.ends_with("PRODUCER")) return SpanKind::producer;
  if (!span.database_system.empty() || !span.statement.empty() || reads_as_sql(span.name)) {
    return SpanKind::query;
  }
  if (!kind.ends_with("CLIENT")) return SpanKind::internal;
  return is_among(database_peers, in_capitals(span.peer)) ? SpanKind::query : SpanKind::call;
}

/// The name of a query's span may be its whole statement, so only the verb is taken.
Operation query_operation(const Attributes& span) {
  const std::string_view statement = span.statement.empty() ? span.name : span.statement;
  Operation query{.name = first_word(statement), .resource = "db"};
  if (is_among(sql_verbs, query.name)) query.statement = hash_of_statement(statement);
  if (!span.table.empty()) query.name += ' ' + without_values(span.table);
  for (const std::string_view name : {span.peer, span.database_system}) {
    if (!name.empty() && !is_value(name)) query.resource = bare_word(name);
  }
  // Redis numbers its databases, and one pool serves them.
  if (!span.database.empty() && !is_value(span.database)) {
    query.resource = span.database_system.empty() ? "" : query.resource + '-';
    query.resource += bare_word(span.database.substr(span.database.rfind('/') + 1));
  }
  if (query.resource.empty()) query.resource = "db";
  return query;
}

/// Empty unless the span is one of HTTP.
std::string method_of(const Attributes& span) {
  std::string_view name = span.name;
  if (name.starts_with("HTTP ") || name.starts_with("http ")) name.remove_prefix(5);
  std::string method =
      in_capitals(span.method.empty() ? name.substr(0, name.find(' ')) : span.method);
  return is_among(http_methods, method) ? method : "";
}

Operation served_operation(const Attributes& span) {
  const std::string method = method_of(span);
  const std::size_t space = span.name.find(" /");
  const std::string_view named = space == span.name.npos ? "" : span.name.substr(space + 1);
  const std::string verb = !method.empty() ? method : span.url.empty() ? "POST" : "GET";
  if (!span.route.empty()) return {verb, route_path(span.route, true), true};
  if (named.find_first_of("{:<[") < named.find('?')) return {verb, route_path(named, true), true};
  if (!span.url.empty()) return {verb, route_path(span.url, false)};
  if (!named.empty()) return {verb, route_path(named, false)};
  if (!method.empty()) return {verb, "/"};
  return {verb, route_path(without_values(span.name), true), !span.rpc_system.empty()};
}

Operation called_operation(const Attributes& span) {
  const std::string method = method_of(span);
  if (method.empty() || !span.rpc_system.empty()) return {without_values(span.name)};
  const std::string_view host = host_in(span.peer.empty() ? span.url : span.peer);
  Operation call{method};
  if (!host.empty() && !is_value(host)) call.name += ' ' + printable(host);
  if (const Operation served = served_operation(span); served.path != "/") call.path = served.path;
  return call;
}

}  // namespace

void Attributes::set(std::string_view key, std::string_view text, std::int64_t number) {
  using A = Attributes;
  static const std::unordered_map<std::string_view, std::string_view A::*> texts = {
      {"span.kind", &A::kind},
      {"http.request.method", &A::method},
      {"http.method", &A::method},
      {"http.route", &A::route},
      {"url.template", &A::route},
      {"url.full", &A::url},
      {"url.path", &A::url},
      {"http.url", &A::url},
      {"http.target", &A::url},
      {"http.path", &A::url},
      {"http.uri", &A::url},
      {"peer.service", &A::peer},
      {"server.address", &A::peer},
      {"net.peer.name", &A::peer},
      {"rpc.system", &A::rpc_system},
      {"db.system.name", &A::database_system},
      {"db.system", &A::database_system},
      {"db.type", &A::database_system},
      {"db.namespace", &A::database},
      {"db.name", &A::database},
      {"db.instance", &A::database},
      {"db.collection.name", &A::table},
      {"db.sql.table", &A::table},
      {"db.mongodb.collection", &A::table},
      {"db.query.text", &A::statement},
      {"db.statement", &A::statement},
      {"sql.query", &A::statement},
      {"jdbc.query[0]", &A::statement}};
  static const std::unordered_map<std::string_view, std::int64_t A::*> numbers = {
      {"http.response.status_code", &A::status},        {"http.status_code", &A::status},
      {"http.response.body.size", &A::reply_size},      {"http.response.size", &A::reply_size},
      {"http.response_content_length", &A::reply_size}, {"response_size", &A::reply_size}};
  if (const auto field = texts.find(key); field != texts.end()) {
    if (!text.empty()) this->*field->second = text;
  } else if (const auto figure = numbers.find(key); figure != numbers.end()) {
    this->*figure->second = number;
  } else if (key == "error") {
    // Jaeger's is a boolean. Zipkin's is a message, which may be empty.
    error |= number != 0 || (text.data() != nullptr && text != "false");
  } else if (key == "otel.status_code") {
    error |= text == "ERROR";
  }
}

void Attributes::describe(Span& span, Numbering<Operation>& operations) const {
  span.kind = kind_of(*this);
  span.failed = status >= 500 || (error && (status < 400 || span.kind != SpanKind::server));
  span.reply_size = static_cast<std::uint32_t>(
      std::clamp<std::int64_t>(reply_size, 0, std::numeric_limits<std::uint32_t>::max()));
  const bool goes_out = span.kind == SpanKind::call || span.kind == SpanKind::producer;
  Operation operation = span.kind == SpanKind::query ? query_operation(*this)
                        : goes_out                   ? called_operation(*this)
                                                     : served_operation(*this);
  if (operations.size() >= most_operations && !operation.templated &&
      !operations.contains(operation)) {
    const bool is_query = span.kind == SpanKind::query;
    operation = goes_out || is_query ? Operation{.resource = operation.resource}
                                     : Operation{operation.name, "/other"};
  }
  span.operation = operations.number_of(operation);
}

}  // namespace tandem::traces
