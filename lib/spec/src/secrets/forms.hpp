#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/redactor.hpp"

namespace tandem::spec::secrets {

/// A part of a text that is not known to be harmless.
struct Finding {
  std::size_t begin = 0;
  std::size_t end = 0;    ///< At `begin` for a secret that follows from the text but is not in it.
  std::string value;      ///< As the server gets it, without a shell's quotes.
  bool is_named = false;  ///< Its name or its place says that it is a secret.
};

std::vector<Finding> find_secrets(Form form, std::string_view text, const PublicNames& names);

/// Takes a text apart by its form. Each function is given a view into that text.
class Scanner {
 public:
  Scanner(std::string_view text, const PublicNames& names) : text_(text), names_(names) {}

  void header(std::string_view line);
  void target(std::string_view target);
  void url(std::string_view url);
  void body(std::string_view body);
  void route(std::string_view route);
  void sql(std::string_view statement);
  void value(std::string_view name, std::string_view value);
  /// `NAME=value`, or else a value alone.
  void pair(std::string_view pair);
  /// Words for a shell, of which the first may be a program's name.
  void command(std::string_view line, bool starts_with_program);

  std::vector<Finding> findings;

 private:
  void note(std::string_view part, bool is_named);
  void note_implied(std::string secret, bool is_named);
  void pairs(std::string_view list);
  void json(std::string_view body);
  void user_info(std::string_view info);
  void argument(std::string_view word, std::string_view option);

  std::string_view text_;
  const PublicNames& names_;
};

}  // namespace tandem::spec::secrets
