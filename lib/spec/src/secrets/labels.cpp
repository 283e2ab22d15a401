#include <fmt/format.h>

#include <algorithm>

#include "harmless.hpp"
#include "tandem/spec/redactor.hpp"

// Short texts for people that stand for what a user typed.
namespace tandem::spec {

std::string quoted_if_plain(std::string_view text) {
  const bool like_a_number =
      text.size() <= 24 && text.find_first_of("0123456789") <= 1 &&
      text.find_last_of("0123456789") <= text.find_first_not_of("+-.,e0123456789");
  const bool plain = text.size() <= 40 && text.find_first_of("=:{\"&@?") == text.npos &&
                     (like_a_number || secrets::is_ordinary(text));
  return fmt::format("'{}'", plain ? text : Redactor::mask);
}

void tell_apart(std::span<const std::string> originals, std::span<std::string> shown) {
  std::map<std::string, std::vector<std::string_view>> behind;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    std::vector<std::string_view>& group = behind[shown[i]];
    if (std::ranges::count(group, originals[i]) == 0) group.emplace_back(originals[i]);
  }
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const std::vector<std::string_view>& group = behind[shown[i]];
    if (group.size() == 1) continue;
    shown[i] += fmt::format(" #{}", std::ranges::find(group, originals[i]) - group.begin() + 1);
  }
}

void name_requests(const Redactor& redactor, LoadSpec& load) {
  std::vector<RequestSpec*> requests;
  std::vector<std::string> originals;
  std::vector<std::string> shown;
  const auto add = [&](RequestSpec& given) {
    RequestSpec request = given;
    request.slow = false;
    request = requests_of({.request = load.request, .mix = {request}}).back();
    requests.push_back(&given);
    originals.push_back(request.name);
    shown.push_back(!given.name.empty() || request.path.empty()
                        ? redactor.prose(request.name)
                        : request.method + ' ' + redactor.shown(Form::target, request.path));
  };
  std::ranges::for_each(load.mix, add);
  for (Journey& journey : load.journeys) {
    journey.name = redactor.prose(journey.name);
    for (JourneyStep& step : journey.steps) {
      if (step.think) continue;
      add(step.request);
      // Each has figures of its own, however like another it is.
      originals.back() += fmt::format("\n{}", originals.size());
    }
  }
  tell_apart(originals, shown);
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (shown[i] != originals[i]) requests[i]->name = shown[i];
  }
}

}  // namespace tandem::spec
