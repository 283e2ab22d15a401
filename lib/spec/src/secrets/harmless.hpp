#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tandem/spec/redactor.hpp"

// Which single names and values are known to give nothing away.
namespace tandem::spec::secrets {

/// The length of the `{port}`, `{random:1..9}`, `${NAME}` or the like that `text` starts with.
std::size_t placeholder_length(std::string_view text);
std::string replace_placeholders(std::string_view text, std::string_view with);

/// Made of words and numbers as people write them, unlike a generated key.
bool is_ordinary(std::string_view text);
/// As `is_ordinary`, but its words may be in capitals.
bool is_plain_name(std::string_view text);
/// `password`, `X-Api-Key`, `accessToken`: under such a name even a small number is a secret.
bool names_secret(std::string_view name);
/// One word that is harmless as the name of an option, such as `port` or `password`.
bool is_known_name(std::string_view word);
bool is_existing_file(std::string_view path, const PublicNames& names);

/// `name` is that of the header, parameter, option or variable, and may be empty.
bool is_harmless(std::string_view name, std::string_view value, const PublicNames& names);
/// For the headers that only describe a message, such as `Accept`.
bool is_harmless_header(std::string_view name, std::string_view value);

}  // namespace tandem::spec::secrets
