#include "tandem/results/json_text.hpp"

#include <fmt/format.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <cmath>

namespace tandem::results {
namespace {

namespace json = boost::json;

std::string number_text(double number) {
  const std::string text = fmt::to_string(number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

void append_json(std::string& text, const json::value& value, int spread, std::size_t depth) {
  if (const double* number = value.if_double()) {
    text += std::isfinite(*number) ? number_text(*number) : "null";
    return;
  }
  const json::object* const object = value.if_object();
  const json::array* const array = value.if_array();
  if (object == nullptr && array == nullptr) {
    text += json::serialize(value);
    return;
  }
  const std::size_t size = object != nullptr ? object->size() : array->size();
  const std::string indent = spread > 0 && size > 0 ? '\n' + std::string(2 * depth, ' ') : "";
  text += object != nullptr ? '{' : '[';
  for (std::size_t i = 0; i < size; ++i) {
    if (i > 0) text += indent.empty() ? ", " : ",";
    if (!indent.empty()) text += indent + "  ";
    if (object != nullptr) text += json::serialize(object->begin()[i].key()) + ": ";
    append_json(text, object != nullptr ? object->begin()[i].value() : (*array)[i], spread - 1,
                depth + 1);
  }
  text += indent + (object != nullptr ? '}' : ']');
}

}  // namespace

std::string format_json(const json::value& value, int spread) {
  std::string text;
  append_json(text, value, spread, 0);
  return text;
}

}  // namespace tandem::results
