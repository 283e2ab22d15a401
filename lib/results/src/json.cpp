#include "tandem/results/json.hpp"

#include <boost/describe/enum_to_string.hpp>
#include <boost/describe/members.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include "keys.hpp"
#include "tandem/results/json_text.hpp"

namespace tandem::results {

namespace json = boost::json;

template <class T>
concept Record = boost::describe::has_describe_members<T>::value;

template <Record T>
void for_each_member(auto visit) {
  boost::mp11::mp_for_each<boost::describe::describe_members<T, boost::describe::mod_public>>(
      visit);
}

template <class T>
void write_member(json::object& object, const char* key, const T& member) {
  object[key] = json::value_from(member);
}
template <class T>
void write_member(json::object& object, const char*, const ByMetric<T>& member) {
  for (const auto& [metric, value] : member.values) object[metric->key] = json::value_from(value);
}

/// A key that is missing is null, so a file stays readable when an optional member is added.
template <class T>
void read_member(const json::object& object, std::string_view key, T& member) {
  const json::value* found = object.if_contains(key);
  member = found ? json::value_to<T>(*found) : json::value_to<T>(json::value());
}
void read_member(const json::object& object, std::string_view, ByMetric<double>& member) {
  for (const Metric& metric : all_metrics()) {
    if (metric.is_stored()) read_member(object, metric.key, member[metric.key]);
  }
}

template <Record T>
void tag_invoke(json::value_from_tag, json::value& value, const T& record) {
  json::object& object = value.emplace_object();
  if constexpr (requires { type_of(record); }) object["type"] = type_of(record);
  for_each_member<T>([&](auto one) { write_member(object, one.name, record.*one.pointer); });
}

template <Record T>
T tag_invoke(json::value_to_tag<T>, const json::value& value) {
  T record;
  for_each_member<T>(
      [&](auto one) { read_member(value.as_object(), one.name, record.*one.pointer); });
  return record;
}

/// In format 1 a ceiling has only its rate and a `cause` in words.
Ceiling tag_invoke(json::value_to_tag<Ceiling> tag, const json::value& value) {
  const json::value* cause = value.as_object().if_contains("cause");
  if (cause == nullptr) return tag_invoke<Ceiling>(tag, value);
  return {.rps = value.at("rps").to_number<double>(),
          .kind = Ceiling::Kind::described,
          .name = json::value_to<std::string>(*cause)};
}

// So that lookup by argument finds the writer for these namespaces' records too.
// NOLINTBEGIN(misc-unused-using-decls)
namespace evidence {
using results::tag_invoke;
}
namespace warning {
using results::tag_invoke;
}
namespace note {
using results::tag_invoke;
}
// NOLINTEND(misc-unused-using-decls)

std::string to_json(const Plan& plan) { return format_json(json::value_from(plan), 4) + '\n'; }
std::string to_json(const Trial& trial) { return format_json(json::value_from(trial), 0) + '\n'; }
std::string to_json(const Results& results) {
  return format_json(json::value_from(results), 7) + '\n';
}

std::string to_json(const ServerStats& stats) { return json::serialize(json::value_from(stats)); }

ServerStats server_stats_from_json(std::string_view text) {
  return json::value_to<ServerStats>(json::parse(text));
}

Plan plan_from_json(std::string_view text) {
  Plan plan = json::value_to<Plan>(json::parse(text));
  if (plan.format > current_format) throw std::invalid_argument("a later format");
  for (const ScenarioPlan& scenario : plan.scenarios) metric_named(scenario.metric);
  return plan;
}

Trial trial_from_json(std::string_view text) { return json::value_to<Trial>(json::parse(text)); }

std::optional<TrialCounts> trial_counts_in(std::string_view results) {
  try {
    const json::value value = json::parse(results);
    if (value.at("scenarios").as_array().empty()) return std::nullopt;
    return json::value_to<TrialCounts>(value.at("trials"));
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::string_view name_of(Verdict verdict) { return boost::describe::enum_to_string(verdict, ""); }
std::string_view name_of(Bound bound) { return boost::describe::enum_to_string(bound, ""); }
std::string_view name_of(GateOutcome gate) { return boost::describe::enum_to_string(gate, ""); }
std::string_view name_of(GateCheck::Kind kind) { return boost::describe::enum_to_string(kind, ""); }

}  // namespace tandem::results
