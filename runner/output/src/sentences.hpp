#pragma once

#include "tandem/runner/output.hpp"
#include "tandem/runner/words.hpp"

namespace tandem::runner {

std::string limit_sentence(const std::string& arm, const Limit& limit, const LoadPlan& load);
/// The arithmetic behind it: `200 workers over 100 ms`.
std::string ceiling_words(const Ceiling& ceiling);

/// Fills in `text`, `sentence` and `why`. The arms of `point` must have their sentences.
void word_comparison(Comparison& comparison, const PointResult& point, double margin);
std::vector<std::string> gate_sentences(const Results& results);

/// `At connections = 100: SENTENCE`, or the sentence alone without a sweep.
std::string at_point(const PointResult& point, const std::string& sentence);

}  // namespace tandem::runner
