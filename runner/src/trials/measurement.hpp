#pragma once

#include "window.hpp"

namespace tandem::runner {

/// Keeps what the analysis needs of both sides of a window, without secrets.
Measurement measurement_of(const load::Result& result, const ServerSide& side,
                           const spec::Redactor& redactor);

}  // namespace tandem::runner
