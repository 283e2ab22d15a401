#pragma once

#include "tandem/runner/output.hpp"
#include "tandem/runner/words.hpp"

namespace tandem::runner {

std::string limit_sentence(const std::string& arm, const Limit& limit, const LoadPlan& load);
/// The arithmetic behind it: `200 workers over 100 ms`.
std::string ceiling_words(const Ceiling& ceiling);

/// Fills in `text`, `sentence` and `why`. The arms of `point` must have their sentences.
void word_comparison(Comparison& comparison, const PointResult& point, double margin);
/// Names the routes whose own time differs. They must have their texts.
std::string routes_sentence(const Comparison& comparison);
/// Fills in `sentences`, and each check's own.
void word_gate(Gate& gate, const Results& results);

/// `1.60× (1.50 to 1.70)`, from anything with `ratio`, `low` and `high`.
std::string ratio_words(const auto& of) {
  const std::string ratio = words::number(of.ratio.value()) + "×";
  return of.low
             ? fmt::format("{} ({} to {})", ratio, words::number(*of.low), words::number(*of.high))
             : ratio;
}

/// `At connections = 100: SENTENCE`, or the sentence alone without a sweep.
std::string at_point(const PointResult& point, const std::string& sentence);

}  // namespace tandem::runner
