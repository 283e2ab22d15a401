#include "tandem/http/target.hpp"

#include <algorithm>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>

namespace tandem::http {

std::optional<std::string_view> Target::parameter(std::string_view name) const {
  const auto found = std::ranges::find(query, name, &Parameter::name);
  if (found == query.end()) return std::nullopt;
  return found->value;
}

bool parse_target(std::string_view text, Target& out) {
  out.segments.clear();
  out.query.clear();
  const auto url = text.starts_with('/') ? boost::urls::parse_origin_form(text)
                                         : boost::urls::parse_absolute_uri(text);
  if (!url || (url->has_scheme() && !url->has_authority())) return false;
  // Boost.URL hides a leading "." segment, which would give one path two spellings.
  if (url->encoded_path().starts_with("/./")) return false;
  for (std::string segment : url->segments()) {
    if (segment == "." || segment == "..") return false;
    if (segment.find_first_of(std::string_view("/\0", 2)) != std::string::npos) return false;
    out.segments.push_back(std::move(segment));
  }
  for (auto parameter : url->params()) {
    out.query.push_back({std::move(parameter.key), std::move(parameter.value)});
  }
  return true;
}

}  // namespace tandem::http
