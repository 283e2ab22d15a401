#include "tandem/spec/load_slo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>

#include "tandem/spec/error.hpp"
#include "tandem/spec/reading/load_text.hpp"
#include "tandem/spec/units.hpp"

namespace tandem::spec {
namespace {

[[noreturn]] void refuse_term(std::string_view text) {
  throw UsageError(fmt::format(
      "'{}' is not an objective: expected terms such as p99<50ms, mean<5ms, max<1s or errors<0.1%",
      text));
}

/// `p99`, `p99.9`, `p99_9` or `max`.
double percent_named(std::string name, std::string_view term) {
  if (name == "max") return 100;
  if (!name.starts_with('p')) refuse_term(term);
  std::ranges::replace(name, '_', '.');
  double percent = 0;
  const char* const end = name.data() + name.size();
  const bool read = std::from_chars(name.data() + 1, end, percent).ptr == end;
  if (!read || !(percent > 0 && percent <= 100)) refuse_term(term);
  return percent;
}

SloTerm parse_term(std::string_view text) {
  const std::size_t sign = text.find('<');
  if (sign == std::string_view::npos) refuse_term(text);
  const auto name = boost::to_lower_copy(std::string(load_text::trim(text.substr(0, sign))));

  SloTerm term;
  term.inclusive = text.substr(sign).starts_with("<=");
  const std::string_view limit = load_text::trim(text.substr(sign + (term.inclusive ? 2 : 1)));
  term.text = fmt::format("{}{}{}", name, term.inclusive ? "<=" : "<", limit);
  if (name == "errors") {
    term.limit = parse_share(limit);
    return term;
  }
  term.figure = name == "mean" ? SloTerm::Figure::mean : SloTerm::Figure::percentile;
  if (name != "mean") term.percent = percent_named(name, text);
  // `p99<50` would be seconds by the command line's rule, and so always met: ask for the unit.
  term.limit = static_cast<double>(parse_duration(limit, Source::file).count());
  return term;
}

}  // namespace

std::string Slo::text() const {
  std::string joined;
  for (const SloTerm& term : terms) joined += (joined.empty() ? "" : ",") + term.text;
  return joined;
}

Slo parse_slo(std::string_view text) {
  Slo slo;
  for (const std::string_view term : load_text::split_list(text)) {
    slo.terms.push_back(parse_term(term));
  }
  if (std::ranges::count(slo.terms, SloTerm::Figure::errors, &SloTerm::figure) == 0) {
    slo.terms.push_back(parse_term("errors<1%"));
  }
  return slo;
}

}  // namespace tandem::spec
