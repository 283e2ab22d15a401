#include "tandem/postgresql/statement.hpp"

#include <libpq-fe.h>

#include <charconv>

namespace tandem::postgresql {

void ClearResult::operator()(pg_result* result) const { PQclear(result); }

std::string_view Row::text(int column) const {
  if (column >= PQnfields(result_.get())) throw DatabaseError("a row has too few columns");
  return {PQgetvalue(result_.get(), 0, column),
          static_cast<std::size_t>(PQgetlength(result_.get(), 0, column))};
}

std::int64_t Row::number(int column) const {
  const std::string_view digits = text(column);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end()) throw DatabaseError("expected a whole number");
  return value;
}

}  // namespace tandem::postgresql
