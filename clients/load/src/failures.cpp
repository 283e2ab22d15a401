#include "failures.hpp"

#include <boost/locale/encoding_utf.hpp>

#include "tandem/spec/redactor.hpp"

namespace tandem::load {
namespace {

constexpr std::size_t longest_excerpt = 300;

/// Valid UTF-8, with a space for each run of blanks and control characters.
std::string excerpt_of(const std::string& body) {
  std::u32string line;
  for (const char32_t c : boost::locale::conv::utf_to_utf<char32_t>(body)) {
    const bool is_blank = c <= U' ' || (c >= 0x7f && c < 0xa0);
    if (is_blank && (line.empty() || line.back() == U' ')) continue;
    if (line.size() == longest_excerpt) {
      line += U"...";
      break;
    }
    line += is_blank ? U' ' : c;
  }
  if (line.ends_with(U' ')) line.pop_back();
  return boost::locale::conv::utf_to_utf<char>(line);
}

}  // namespace

void make_failures_fit_to_show(const spec::LoadSpec& spec, Result& result) {
  if (result.failures.empty()) return;
  spec::Redactor redactor;
  redactor.learn(spec);
  for (auto& [kind, failure] : result.failures) failure.body = excerpt_of(redactor(failure.body));
}

}  // namespace tandem::load
