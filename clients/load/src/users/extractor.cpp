#include "extractor.hpp"

#include <re2/re2.h>
#include <simdjson.h>

#include <array>

#include "tandem/spec/reading/load_text.hpp"

namespace tandem::load {
namespace {

/// A number keeps its spelling, so a long id loses no digit.
bool take_json(auto& node, Captured& value) {
  simdjson::ondemand::json_type type{};
  if (node.type().get(type) || type == simdjson::ondemand::json_type::null) return false;
  value.is_json = type != simdjson::ondemand::json_type::string;
  std::string_view text;
  if (value.is_json ? simdjson::to_json_string(node).get(text) : node.get_string().get(text))
    return false;
  value.text = value.is_json ? spec::load_text::trim(text) : text;
  return true;
}

}  // namespace

struct Extractor::Parser {
  simdjson::ondemand::parser json;
};

Extractor::Extractor() : parser_(std::make_unique<Parser>()) {}
Extractor::~Extractor() = default;

bool Extractor::find_json(std::string& body, const std::string& pointer, Captured& value) {
  if (body.starts_with("\xEF\xBB\xBF")) body.erase(0, 3);
  body.reserve(body.size() + simdjson::SIMDJSON_PADDING);
  simdjson::ondemand::document document;
  if (parser_->json.iterate(body.data(), body.size(), body.capacity()).get(document)) return false;
  if (pointer.empty()) return take_json(document, value);
  simdjson::ondemand::value node;
  return !document.at_pointer(pointer).get(node) && take_json(node, value);
}

bool Extractor::find_match(const std::string& body, const re2::RE2& pattern, Captured& value) {
  std::array<re2::StringPiece, 2> found;
  const int wanted = pattern.NumberOfCapturingGroups() > 0 ? 2 : 1;
  if (!pattern.Match(body, 0, body.size(), re2::RE2::UNANCHORED, found.data(), wanted))
    return false;
  const re2::StringPiece match = found[wanted - 1];
  if (match.data() == nullptr) return false;
  value.text.assign(match.data(), match.size());
  value.is_json = false;
  return true;
}

}  // namespace tandem::load
