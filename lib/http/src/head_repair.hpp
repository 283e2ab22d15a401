#pragma once

#include <vector>

#include "tandem/http/error.hpp"

namespace tandem::http {

/// Rewrites a whole response head into the strict form, taking the liberties that curl allows
/// servers: bare LFs, folded lines, a loose status line, control bytes in a value, a name that is
/// no token (that field is dropped), and chunks beside a length. A length that is malformed or in
/// conflict is left to be refused, since the reply's end would be a guess.
Error repair_response_head(std::vector<char>& raw);

}  // namespace tandem::http
