#include "sql.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <initializer_list>

namespace tandem::postgresql {
namespace {

bool is_word_letter(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// What is never closed runs to the end of the text, for the database to refuse.
class SqlLexer {
 public:
  explicit SqlLexer(std::string_view sql) : sql_(sql) {}

  /// A word in capitals, a sign, or the opening quote of quoted text. Empty at the end.
  std::string next() {
    skip_blanks();
    if (at_ == sql_.size()) return "";
    const char first = sql_[at_];
    if (looks_at("E'") || looks_at("e'")) {
      ++at_;
      return skip_quoted(true);
    }
    if (first == '\'' || first == '"') return skip_quoted(false);
    if (is_word_letter(first)) return take_word();
    if (first != '$' || !skip_dollar_quoted()) ++at_;
    return {first};
  }

  std::size_t position() const { return at_; }

 private:
  bool looks_at(std::string_view text) const { return sql_.substr(at_).starts_with(text); }
  void advance(std::size_t count) { at_ = std::min(at_ + count, sql_.size()); }

  void skip_blanks() {
    for (int comments = 0; at_ < sql_.size();) {
      if (looks_at("/*") || (comments > 0 && looks_at("*/"))) {
        comments += looks_at("/*") ? 1 : -1;
        advance(2);
      } else if (comments > 0 || std::isspace(static_cast<unsigned char>(sql_[at_])) != 0) {
        ++at_;
      } else if (looks_at("--")) {
        at_ = std::min(sql_.find_first_of("\r\n", at_), sql_.size());
      } else {
        return;
      }
    }
  }

  std::string take_word() {
    std::string word;
    for (; at_ < sql_.size() && (is_word_letter(sql_[at_]) || sql_[at_] == '$'); ++at_) {
      word += static_cast<char>(std::toupper(static_cast<unsigned char>(sql_[at_])));
    }
    return word;
  }

  /// A doubled quote, or one that opens the next line, carries the text on.
  std::string skip_quoted(bool has_escapes) {
    const std::string quote(1, sql_[at_]);
    while (looks_at(quote)) {
      ++at_;
      while (at_ < sql_.size() && !looks_at(quote)) advance(has_escapes && looks_at("\\") ? 2 : 1);
      advance(1);
      skip_blanks();
    }
    return quote;
  }

  bool skip_dollar_quoted() {
    std::size_t end = at_ + 1;
    while (end < sql_.size() && is_word_letter(sql_[end])) ++end;
    if (end == sql_.size() || sql_[end] != '$') return false;
    const std::string_view tag = sql_.substr(at_, end + 1 - at_);
    at_ = std::min(sql_.find(tag, end + 1), sql_.size());
    advance(tag.size());
    return true;
  }

  std::string_view sql_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<std::string> split_statements(std::string_view sql) {
  std::vector<std::string> statements;
  SqlLexer lexer(sql);
  std::size_t start = 0;
  int parentheses = 0;
  bool in_body = false;  // Of a routine: BEGIN ATOMIC, statements with their semicolons, and END.
  std::string before;
  for (std::string token; !(token = lexer.next()).empty();) {
    if (token == "(") ++parentheses;
    if (token == ")") --parentheses;
    if (token == "ATOMIC" && before == "BEGIN" && parentheses == 0) in_body = true;
    if (token == "END" && is_among(before, {";", "ATOMIC"})) in_body = false;
    if (token == ";" && parentheses <= 0 && !in_body) {
      if (!before.empty()) statements.emplace_back(sql.substr(start, lexer.position() - start));
      start = lexer.position();
      token.clear();
    }
    before = token;
  }
  if (!before.empty()) statements.emplace_back(sql.substr(start));
  return statements;
}

std::vector<SqlPart> split_at_placeholders(std::string_view statement) {
  std::vector<SqlPart> parts;
  SqlLexer lexer(statement);
  std::size_t start = 0;
  for (std::string token; !(token = lexer.next()).empty();) {
    const std::size_t end = lexer.position();
    const std::string_view rest = statement.substr(end);
    std::size_t number = 0;
    const char* after = std::from_chars(rest.begin(), rest.end(), number).ptr;
    if (token != "?" && (token != "$" || number == 0)) continue;
    const bool is_parameter = token == "$";
    parts.push_back(
        {std::string(statement.substr(start, end - 1 - start)), is_parameter ? number : 0});
    if (!is_parameter) parts.push_back({"?"});
    start = is_parameter ? static_cast<std::size_t>(after - statement.begin()) : end;
  }
  parts.push_back({std::string(statement.substr(start))});
  return parts;
}

std::optional<std::string> session_word(std::string_view statement) {
  SqlLexer lexer(statement);
  std::string before = lexer.next();
  if (!is_among(before, {"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "WITH", "VALUES", "TABLE",
                         "("})) {
    return before;
  }
  for (std::string token; !(token = lexer.next()).empty(); before = token) {
    if (is_among(token, {"SET_CONFIG", "PG_ADVISORY_LOCK", "PG_ADVISORY_LOCK_SHARED",
                         "PG_TRY_ADVISORY_LOCK", "PG_TRY_ADVISORY_LOCK_SHARED", "PG_TEMP"}) ||
        (is_among(before, {"INTO", "LOCAL", "GLOBAL"}) && is_among(token, {"TEMP", "TEMPORARY"}))) {
      return token;
    }
  }
  return std::nullopt;
}

}  // namespace tandem::postgresql
