#include "tandem/spec/redactor.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "escapes.hpp"
#include "foreign.hpp"
#include "forms.hpp"
#include "harmless.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec {
namespace {

/// Anything shorter turns up inside other words by chance.
constexpr std::size_t distinctive_length = 4;
/// JSON in a query in a log of JSON is three layers.
constexpr int escape_layers = 3;
constexpr std::size_t most_learnt_of_body = std::size_t{256} << 10;
constexpr std::size_t most_learnt_cells = 100'000;

std::size_t opening_of(char first, char second) {
  return std::size_t{static_cast<unsigned char>(first)} << 8 | static_cast<unsigned char>(second);
}

/// Could be a measured figure, with or without its unit.
bool reads_as_figure(std::string_view secret) {
  const std::size_t digits = std::min(secret.find_first_not_of("0123456789.,"), secret.size());
  return digits > 0 && digits <= 11 && secret.size() - digits <= 3;
}

bool stands_alone(std::string_view text, Redactor::Span span) {
  const auto joins = [text](std::size_t next, std::size_t beyond) {
    if (next >= text.size()) return false;
    const bool decimals = text[next] == '.' && beyond < text.size() &&
                          std::isdigit(static_cast<unsigned char>(text[beyond])) != 0;
    return decimals || text::is_word_character(text[next]);
  };
  return !joins(span.begin - 1, span.begin - 2) && !joins(span.end, span.end + 1);
}

bool follows_one_of(std::string_view signs, std::string_view text, std::size_t at) {
  return at > 0 && signs.find(text[at - 1]) != signs.npos;
}

Redactor::Span whole_base64(std::string_view text, Redactor::Span span) {
  const auto fits = [](char c) { return text::is_word_character(c) || c == '/'; };
  while (span.begin > 0 && fits(text[span.begin - 1])) --span.begin;
  while (span.end < text.size() && (fits(text[span.end]) || text[span.end] == '=')) ++span.end;
  return span;
}

/// What a server may log alone: the token after `Bearer`, one cookie, a field of XML.
std::vector<std::string_view> parts_of_secret(std::string_view secret) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0, end = 0; at < secret.size(); at = end + 1) {
    end = std::min(secret.find_first_of(" \t\r\n;,&=:\"'<>{}", at), secret.size());
    const std::string_view part = secret.substr(at, end - at);
    const bool is_name =
        end + 1 < secret.size() && secret[end] == '=' && secrets::is_ordinary(part);
    if (part.size() < distinctive_length || is_name || secrets::is_known_name(part)) continue;
    if (!secrets::is_harmless("", part, {})) parts.push_back(part);
  }
  return parts;
}

}  // namespace

void Redactor::add_spelling(const std::string& spelling, Kind kind) {
  const auto entry = secrets_.try_emplace(secrets::with_spaces(spelling), kind).first;
  entry->second = std::max(entry->second, kind);
  const std::string& key = entry->first;
  if (key.size() > 1) openings_.set(opening_of(key[0], key[1]));
  for (std::size_t next = 0; key.size() == 1 && next < 256; ++next) {
    openings_.set(opening_of(key[0], '\0') | next);
  }
}

void Redactor::add(std::string_view secret, bool is_certain) {
  const std::vector<std::string> lines = text::split(secret, '\n');
  for (std::string line : lines) {
    if (line.size() < (lines.size() == 1 ? 1 : distinctive_length)) continue;
    for (int layer = 0; layer <= escape_layers; ++layer) {
      const bool is_slight = line.size() < distinctive_length || reads_as_figure(line);
      const Kind kind = !is_certain ? Kind::word : is_slight ? Kind::slight : Kind::secret;
      add_spelling(line, kind);
      add_spelling(secrets::read_as_latin1(line), kind);
      // In base64 it has three spellings, by where it starts. Their ends depend on its neighbours.
      for (std::size_t shift = 0; shift < 3 && line.size() >= 6; ++shift) {
        const std::size_t first = (shift * 4 + 2) / 3;
        const std::size_t last = (shift + line.size()) * 4 / 3;
        add_spelling(secrets::to_base64(std::string(shift, ' ') + line).substr(first, last - first),
                     Kind::encoded);
      }
      if (!secrets::may_hold_escapes(line)) break;
      line = secrets::unescaped(line).text;
    }
  }
}

void Redactor::add(std::string_view secret) { add(secret, true); }

void Redactor::learn_variable(const std::string& name) {
  const char* const found = std::getenv(name.c_str());
  const std::string_view value = found ? found : "";
  // A path that is kept in a variable may be a secret, as a webhook's is.
  const bool is_unknown_path = value.starts_with('/') && !secrets::is_existing_file(value, public_);
  if (is_unknown_path || !secrets::is_harmless(name, value, public_)) add(value);
}

void Redactor::learn(Form form, std::string_view text) {
  for (const secrets::Finding& found : secrets::find_secrets(form, text, public_)) {
    const std::string value = secrets::replace_placeholders(found.value, "\n");
    add(value, found.is_named || !secrets::is_ordinary(value));
    for (const std::string_view part : parts_of_secret(value)) {
      add(part, found.is_named || !secrets::is_ordinary(part));
    }
  }
}

void Redactor::learn(const LoadSpec& load) {
  const auto learn_request = [this](const RequestSpec& request) {
    learn(Form::target, request.path);
    for (const auto& [name, value] : request.headers) learn(Form::header, (name + ": ") += value);
    const std::string_view body =
        request.body ? request.body->bytes().substr(0, most_learnt_of_body) : "";
    const bool is_filler = body.find_first_not_of('x') == body.npos;
    if (!is_filler && body.find('\0') == body.npos) learn(Form::body, body);
  };
  learn(Form::url, load.url);
  learn(Form::command, load.launcher);
  learn_request(load.request);
  std::ranges::for_each(load.mix, learn_request);
  for (const Journey& journey : load.journeys) {
    for (const JourneyStep& step : journey.steps) learn_request(step.request);
  }
}

void Redactor::learn(const DataFile& file) {
  const std::vector<std::string_view> cells = file.cells();
  for (std::size_t i = 0; i < std::min(cells.size(), most_learnt_cells); ++i) {
    const bool is_named = secrets::names_secret(file.columns[i % file.columns.size()]);
    if (is_named || cells[i].size() >= distinctive_length)
      add(cells[i], is_named || !secrets::is_ordinary(cells[i]));
  }
}

void Redactor::find_known(std::string_view text, Text origin, std::vector<Span>& spans) const {
  const std::string spaced = secrets::with_spaces(text);
  const auto counts = [&](Kind kind, Span span) {
    if (kind >= Kind::secret) return true;
    if (!stands_alone(spaced, span)) {
      return origin == Text::foreign && span.end - span.begin >= 6 && kind == Kind::word;
    }
    if (origin == Text::foreign) return true;
    if (kind == Kind::slight) return follows_one_of("=?&'\"/:", text, span.begin);
    return origin == Text::prose && follows_one_of("=?&'\"", text, span.begin);
  };
  for (std::size_t at = 0; at < spaced.size(); ++at) {
    if (!openings_[opening_of(spaced[at], spaced[at + 1])]) continue;
    // The secrets that start here, longest first: each is the last key up to what remains.
    for (std::string_view rest = std::string_view(spaced).substr(at); !rest.empty();) {
      const auto after = secrets_.upper_bound(rest);
      if (after == secrets_.begin()) break;
      const auto& [secret, kind] = *std::prev(after);
      const auto shared =
          static_cast<std::size_t>(std::ranges::mismatch(secret, rest).in1 - secret.begin());
      const Span span{at, at + shared};
      if (shared == secret.size() && counts(kind, span)) {
        spans.push_back(kind == Kind::encoded ? whole_base64(text, span) : span);
        break;
      }
      rest = rest.substr(0, std::min(shared, secret.size() - 1));
    }
  }
}

std::string Redactor::masked(std::string_view text, Text origin, std::vector<Span> spans) const {
  find_known(text, origin, spans);
  std::vector<secrets::Decoded> layers;
  layers.reserve(escape_layers);
  for (std::string_view outer = text;
       !secrets_.empty() && layers.size() < escape_layers && secrets::may_hold_escapes(outer);) {
    const std::string_view inner = layers.emplace_back(secrets::unescaped(outer)).text;
    if (inner == outer) break;
    std::vector<Span> found;
    find_known(inner, origin, found);
    for (Span span : found) {
      for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) {
        span = {layer->begins[span.begin], layer->ends[span.end - 1]};
      }
      spans.push_back(span);
    }
    outer = inner;
  }
  // A mask that is there already stays one, even if a secret is part of its word.
  for (std::size_t at = text.find(mask); at != text.npos; at = text.find(mask, at + 1)) {
    spans.push_back({at, at + mask.size()});
  }

  std::ranges::sort(spans, {}, &Span::begin);
  std::string result;
  std::size_t done = 0;
  for (const Span span : spans) {
    if (span.begin >= done) result.append(text.substr(done, span.begin - done)) += mask;
    done = std::max(done, span.end);
  }
  return result.append(text.substr(done));
}

std::string Redactor::shown(Form form, std::string_view text) const {
  std::vector<Span> spans;
  for (const secrets::Finding& found : secrets::find_secrets(form, text, public_)) {
    if (found.begin != found.end) spans.push_back({found.begin, found.end});
  }
  return masked(text, Text::given, std::move(spans));
}

std::string Redactor::operator()(std::string_view text) const {
  std::vector<Span> spans;
  secrets::find_header_values(text, spans);
  secrets::find_url_passwords(text, spans);
  return masked(text, Text::foreign, std::move(spans));
}

std::string Redactor::prose(std::string_view text) const {
  std::vector<Span> spans;
  secrets::find_url_passwords(text, spans);
  return masked(text, Text::prose, std::move(spans));
}

}  // namespace tandem::spec
