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

std::vector<const Binding*> bindings_reading(const Service& service, std::string_view destination) {
  std::vector<const Binding*> found;
  for (const Binding& binding : service.bindings) {
    const bool reads = !destination.empty() && binding.input == destination;
    if (reads && service.binding_work.contains(binding.name)) found.push_back(&binding);
  }
  return found;
}

bool uses_messaging(const Service& service) {
  return !service.bindings.empty() || !steps_of<step::Send>(service).empty();
}

}  // namespace tandem::spec
