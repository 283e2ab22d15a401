#pragma once

#include "turn.hpp"

namespace tandem::runner {

/// Adds what the analysis needs of the generator's side, without secrets.
void add_load_result(Measurement& measurement, const load::Result& result,
                     const spec::Redactor& redactor);

}  // namespace tandem::runner
