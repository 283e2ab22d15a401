#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "sentences.hpp"

namespace tandem::runner {
namespace {

/// As numbered references, which XML and Markdown both show as plain text.
std::string with_references(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char letter : text) {
    if (special.find(letter) != special.npos) {
      safe += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return safe;
}

std::string xml(std::string_view text) { return with_references(text, "<>&\""); }

/// A comment would notify whoever an `@` names, and link whatever a `#` does.
std::string markdown(std::string_view text) {
  std::string safe = with_references(text, "<>&\\`*_[]|~$!@#");
  for (const char* sign : {"&#64;", "&#35;"})
    boost::replace_all(safe, sign, sign + std::string("&#8203;"));
  return safe;
}

std::string test_case(const Results& results, const GateCheck& check) {
  const ScenarioResult& scenario = results.scenarios[check.scenario];
  const std::string& label = scenario.points[check.point].label;
  const std::string name =
      fmt::format("{}: {}{}{}", check.arm, name_of(check.kind),
                  check.route ? " of " + *check.route : "", label.empty() ? "" : " at " + label);
  std::string body = fmt::format("<system-out>{}</system-out>", xml(check.sentence));
  if (check.outcome != GateOutcome::passed) {
    body = fmt::format(R"(<{} message="{}"/>)",
                       check.outcome == GateOutcome::failed ? "failure" : "skipped",
                       xml(check.sentence));
  }
  return fmt::format(R"(    <testcase classname="{}" name="{}">{}</testcase>)", xml(scenario.name),
                     xml(name), body) +
         '\n';
}

}  // namespace

std::string to_junit(const Results& results) {
  const std::vector<GateCheck>& checks = results.gate.value().checks;
  const auto count = [&](GateOutcome outcome) {
    return std::ranges::count(checks, outcome, &GateCheck::outcome);
  };
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"tandem\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
      checks.size(), count(GateOutcome::failed), count(GateOutcome::undecided));
  for (const GateCheck& check : checks) text += test_case(results, check);
  return text + "  </testsuite>\n</testsuites>\n";
}

std::string to_markdown(const Results& results) {
  constexpr std::size_t most_sentences = 10;
  constexpr std::size_t most_rows = 30;
  std::string text = "### Tandem\n\n";
  const auto add_list = [&](const std::vector<std::string>& sentences) {
    for (std::size_t index = 0; index < std::min(sentences.size(), most_sentences); ++index) {
      text += "- " + markdown(sentences[index]) + '\n';
    }
    if (!sentences.empty()) text += '\n';
  };
  if (const auto& gate = results.gate) {
    text =
        fmt::format("### Tandem: the gate at {} {}{}\n\n", words::percent(gate->margin),
                    gate->outcome == GateOutcome::undecided ? "is " : "", name_of(gate->outcome));
    add_list(gate->sentences);
  }
  std::vector<std::string> rows;
  std::vector<std::string> answers;
  for (const ScenarioResult& scenario : results.scenarios) {
    if (!scenario.summary.empty()) answers.push_back(scenario.summary.front());
    for (const PointResult& point : scenario.points) {
      for (const Comparison& each : point.comparisons) {
        const auto add = [&](std::string_view figure, Verdict verdict, const std::string& ratio) {
          rows.push_back(fmt::format("| {} | {} | {} | {} | {} |\n",
                                     markdown(scenario.name + ' ' + point.label),
                                     markdown(each.arm + " over " + each.baseline),
                                     markdown(figure), name_of(verdict), markdown(ratio)));
        };
        add(metric_named(each.metric).label, each.verdict, each.text);
        for (const RouteComparison& route : each.routes)
          add("time of " + route.name, route.verdict, route.text);
      }
    }
  }
  add_list(answers);
  if (!rows.empty())
    text += "| Scenario | Arms | Figure | Verdict | Ratio |\n|---|---|---|---|---|\n";
  for (std::size_t index = 0; index < std::min(rows.size(), most_rows); ++index)
    text += rows[index];
  if (rows.size() > most_rows)
    text +=
        fmt::format("\nThe report has {}.\n", words::count(rows.size() - most_rows, "more row"));
  return text;
}

}  // namespace tandem::runner
