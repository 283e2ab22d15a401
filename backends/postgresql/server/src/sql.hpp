#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::postgresql {

/// Cuts SQL at the semicolons that end statements, by psql's rules. Empty statements are left out.
std::vector<std::string> split_statements(std::string_view sql);

/// The word by which one statement may leave something in its session, or end its transaction
/// early. What the functions that it calls do is not seen.
std::optional<std::string> session_word(std::string_view statement);

struct SqlPart {
  std::string text;
  std::size_t parameter = 0;  ///< The N of a `$N` that follows the text, or 0.
};

/// Cuts one statement at each `$N` outside quotes and comments. Each `?` there is a part by itself.
std::vector<SqlPart> split_at_placeholders(std::string_view statement);

}  // namespace tandem::postgresql
