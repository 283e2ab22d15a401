#include "scenario_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "names.hpp"

namespace tandem::traces {
namespace {

constexpr std::uint64_t largest_call = std::uint64_t{64} << 20;
/// A window should hold so many requests for its p99 to mean something.
constexpr double requests_for_p99 = 1000;

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

std::string duration_text(spec::Duration time) {
  const auto ns = static_cast<double>(time.count());
  if (ns < 1e6) return toml_string(short_number(ns / 1e3) + "us");
  return toml_string(ns < 1e9 ? short_number(ns / 1e6) + "ms" : short_number(ns / 1e9) + "s");
}

std::string time_text(const FittedTime& time) {
  if (time.points().size() == 1) return duration_text(time.points().begin()->second);
  std::string text;
  for (const auto& [share, value] : time.points()) {
    std::string key = short_number(share * 100);
    std::erase(key, '.');
    text += fmt::format("{} p{} = {}", text.empty() ? "{" : ",", key, duration_text(value));
  }
  return text + " }";
}

std::string steps_text(const Steps& steps, const std::string& indent);

/// The inside of a step's table.
std::string keys_of(const Step& step, const std::string& indent) {
  const std::string name = step.name.empty() ? "" : "name = " + toml_string(step.name) + ", ";
  switch (step.kind) {
    case Step::Kind::cpu:
      return name + "cpu = " + time_text(step.time);
    case Step::Kind::wait:
      return name + "wait = " + time_text(step.time);
    case Step::Kind::use:
      return name + "use = " + toml_string(step.resource) + ", time = " + time_text(step.time);
    case Step::Kind::call:
      return name + "call = " + time_text(step.time) +
             (step.size > 0 ? fmt::format(", size = {}", std::min(step.size, largest_call)) : "");
    case Step::Kind::repeat:
      return fmt::format("repeat = {}, steps = [\n{}{}]", step.count,
                         steps_text(step.lists.front(), indent + "  "), indent);
    case Step::Kind::parallel:
      break;
  }
  std::string text = "parallel = [\n";
  for (const Steps& branch : step.lists) {
    const std::string lines = steps_text(branch, indent + "   ");
    const std::size_t start = indent.size() + 3;
    text += indent + "  [" + lines.substr(start, lines.size() - start - 2) + "],\n";
  }
  return text + indent + ']';
}

std::string steps_text(const Steps& steps, const std::string& indent) {
  std::string text;
  for (const Step& step : steps) {
    text += indent + "{ " + keys_of(step, indent);
    if (step.fail_share > 0) {
      text += fmt::format(", fail = \"{}%\"{}", short_number(step.fail_share * 100),
                          step.fallback ? ", fallback = true" : "");
    }
    text += " },\n";
  }
  return text;
}

std::string guess(bool guessed, std::string_view option) {
  return guessed ? fmt::format("   # a guess; {} sets it", option) : "";
}

/// Gives each route a path that no earlier one has.
class Paths {
 public:
  std::string unique(const RouteModel& route) {
    std::string pattern;
    for (const std::string_view segment : segments_of(route.path)) {
      pattern.append("/").append(segment.starts_with('{') ? "{}" : segment);
    }
    const std::size_t number = ++uses_[route.method + pattern];
    // The runner reads the server's own /stats.
    const bool hides_stats = route.method == "GET" && (pattern == "/stats" || pattern == "/{}");
    if (number == 1 && !hides_stats) return route.path;
    return fmt::format("/~{}{}", number, route.path == "/" ? "" : route.path);
  }

 private:
  std::map<std::string, std::size_t> uses_;
};

std::string routes_text(const ServiceModel& service) {
  struct Written {
    std::string path;
    bool is_head;
    std::string text;
  };
  std::vector<Written> written;
  Paths paths;
  // A route that always fails would make the verdict invalid, unless it is in the background.
  const bool any_succeeds = std::ranges::any_of(
      service.routes, [](const RouteModel& route) { return !route.variants.front().fails; });
  for (const RouteModel& route : service.routes) {
    for (std::size_t at = 0; at < route.variants.size(); ++at) {
      const Variant& variant = route.variants[at];
      const std::string path = paths.unique(route);
      std::string text = "\n[[route]]";
      if (!variant.remark.empty()) text += "   # " + variant.remark;
      text += fmt::format("\nname = \"{} {}{}\"\n", route.method, route.path,
                          at == 0 ? "" : fmt::format(" ({})", at + 1));
      if (route.method != "GET") text += fmt::format("method = \"{}\"\n", route.method);
      text += fmt::format("path = \"{}\"\nweight = {}\n", path, std::llround(variant.requests));
      if (variant.fails && any_succeeds) text += "background = true\n";
      text += "steps = [\n";
      std::string steps = steps_text(variant.steps, "  ");
      text += steps.insert(steps.find('\n'), guess(service.cpu_guessed, "--cpu"));
      if (variant.reply_size > 0 && !variant.fails)
        text += fmt::format("  {{ reply = {} }},\n", variant.reply_size);
      written.push_back({path, route.method == "HEAD", text + "]\n"});
    }
  }
  // The first route that matches a request serves it, and GET matches HEAD too.
  std::ranges::stable_sort(written, {}, [](const Written& each) {
    return std::pair(!each.is_head, std::ranges::count(each.path, '{'));
  });
  std::string text;
  for (const Written& each : written) text += each.text;
  return text;
}

}  // namespace

std::string short_number(double number) {
  const int decimals =
      number > 0 ? std::max(0, 2 - static_cast<int>(std::floor(std::log10(number)))) : 0;
  std::string text = fmt::format("{:.{}f}", number, decimals);
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string scenario_text(const ServiceModel& service) {
  double slowest_s = 0;
  for (const RouteModel& route : service.routes)
    slowest_s = std::max(slowest_s, route.simulated[2] / 1e9);
  const double duration_s = std::ceil(std::max(
      std::clamp(3 * requests_for_p99 / service.rate, 10.0, 30.0), std::min(5 * slowest_s, 300.0)));
  const bool shows_tail = service.rate * duration_s >= requests_for_p99;

  std::string text = fmt::format(
      "# Made by tandem import from {} traced request{}. A route's weight is its number of them.\n"
      "# A wait without a name is time that no call or query accounts for.\n"
      "title = {}\narms = [\"blocking\", \"reactive\"]\nmetric = {}\n\n[server]\npool = {}{}\n",
      service.requests, service.requests == 1 ? "" : "s", toml_string(service.name),
      shows_tail ? "\"p99\"" : "\"p50\"   # at this rate, a trial has too few requests for p99",
      service.threads.size, guess(service.threads.guessed, "--pool"));
  for (const auto& [name, pool] : service.resources) {
    text += fmt::format("\n[resource.{}]\nsize = {}{}\n", name, pool.size,
                        guess(pool.guessed, "--db-pool"));
  }
  text += fmt::format(
      "\n[load]\nrate = {}{}\narrival = \"poisson\"\nwarmup = \"{:.0f}s\"\nduration = "
      "\"{:.0f}s\"\n",
      short_number(service.rate), service.rate_guess.empty() ? "" : "   # " + service.rate_guess,
      std::ceil(std::clamp(slowest_s, 2.0, 60.0)), duration_s);
  if (slowest_s > 2)
    text += fmt::format("timeout = \"{:.0f}s\"\n", std::ceil(std::min(5 * slowest_s, 3600.0)));
  return text + routes_text(service);
}

}  // namespace tandem::traces
