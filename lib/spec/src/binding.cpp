#include "tandem/spec/binding.hpp"

#include <algorithm>
#include <cctype>

#include "tandem/spec/error.hpp"
#include "tandem/spec/service.hpp"

namespace tandem::spec {

void check_messaging_name(std::string_view name) {
  constexpr std::size_t longest = 100;
  const auto fit = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
  };
  if (!name.empty() && name.size() <= longest && std::ranges::all_of(name, fit)) return;
  throw UsageError('"' + std::string(name.substr(0, longest)) +
                   "\" is no name for a destination, group or binding: use 1 to 100 letters, "
                   "digits, dots, _ and -");
}

std::vector<const Binding*> stages_reading(const Service& service, std::string_view destination) {
  std::vector<const Binding*> found;
  for (const Binding& binding : service.bindings) {
    const bool reads = !destination.empty() && binding.input == destination;
    if (reads && service.stages.contains(binding.name)) found.push_back(&binding);
  }
  return found;
}

std::set<std::string> destinations_of(const Steps& steps) {
  std::set<std::string> names;
  for (const Step& step : steps) {
    if (const auto* send = std::get_if<step::Send>(&step.action)) names.insert(send->destination);
    if (const auto* parallel = std::get_if<step::Parallel>(&step.action)) {
      for (const Steps& branch : parallel->branches) names.merge(destinations_of(branch));
    }
  }
  return names;
}

bool uses_messaging(const Service& service) {
  const auto sends = [](const ServedRoute& route) { return !destinations_of(route.steps).empty(); };
  return !service.bindings.empty() || std::ranges::any_of(service.routes, sends);
}

}  // namespace tandem::spec
