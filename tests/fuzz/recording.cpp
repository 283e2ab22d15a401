#include <algorithm>
#include <sstream>
#include <string>

#include "tandem/http/head.hpp"
#include "tandem/replay/recording.hpp"
#include "tandem/spec/error.hpp"
#include "targets.hpp"

namespace tandem::fuzz {
namespace {

void check_recording(const replay::Recording& recording) {
  require(!recording.requests.empty(), "there is something to send");
  require(recording.requests[0].at.count() == 0, "the first request is at time 0");
  require(std::ranges::is_sorted(recording.requests, {}, &replay::Request::at), "times rise");
  require(recording.routes.size() <= replay::Recording::most_routes, "routes are bounded");
  for (const replay::Request& request : recording.requests) {
    const std::string_view target = recording.target(request);
    require(target.starts_with('/'), "a target names no host");
    require(std::ranges::all_of(target, [](char c) { return c > ' ' && c < 0x7f; }),
            "a target stays in its place");
    require(recording.routes.at(request.route).find('?') == std::string::npos,
            "a route's name holds no query");
    const replay::Message& message = recording.messages.at(request.message);
    require(http::is_token(message.method), "a method is one word");
    for (const spec::Header& header : message.headers) {
      require(http::is_token(header.name) && http::is_field_value(header.value),
              "a header stays in its place");
      require(!http::equals_ignoring_case(header.name, "Host"), "no header names the host");
    }
  }
}

}  // namespace

void recording(std::string_view input) {
  std::istringstream in{std::string(input)};
  try {
    check_recording(replay::read(in, "fuzz.log", replay::Writes::keep));
  } catch (const spec::UsageError& error) {
    require(std::string_view(error.what()).starts_with("fuzz.log "), "a refusal names the file");
  }
}

}  // namespace tandem::fuzz
