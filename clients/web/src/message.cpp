#include "tandem/web/message.hpp"

#include "tandem/http/head.hpp"

namespace tandem::web {

std::optional<std::string_view> Response::header(std::string_view name) const {
  for (const Header& header : headers) {
    if (http::equals_ignoring_case(header.name, name)) return header.value;
  }
  return std::nullopt;
}

StatusError::StatusError(Response response)
    : std::runtime_error("the server answered " + std::to_string(response.status)),
      response_(std::move(response)) {}

}  // namespace tandem::web
