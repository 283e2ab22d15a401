#include "tandem/app/reply.hpp"

#include <fmt/format.h>

#include <atomic>

#include "tandem/app/router.hpp"
#include "tandem/flux/errors.hpp"
#include "tandem/http/writer.hpp"

namespace tandem::app {

void ReplyHead::add_header(std::string_view name, std::string_view value) {
  http::append_field(field_lines, name, value);
}

Reply text_reply(std::string_view text, unsigned status) { return {{status}, Bytes::copy(text)}; }

Reply error_reply(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const HttpError& refusal) {
    return text_reply(std::string(refusal.what()) + '\n', refusal.status());
  } catch (const flux::RejectedError&) {
    return shed_reply();
  } catch (...) {
    static std::atomic<std::uint64_t> failures{0};
    if (++failures <= 100) fmt::print(stderr, "a handler failed: {}\n", flux::message_of(error));
    return text_reply("the handler failed\n", 500);
  }
}

Reply shed_reply() { return text_reply("the server is overloaded\n", 503); }

Reply no_route_reply(const Request& request) {
  if (request.allowed_methods.empty()) return text_reply("no such route\n", 404);
  Reply reply = text_reply("not with this method\n", 405);
  reply.head.add_header("Allow", request.allowed_methods);
  return reply;
}

}  // namespace tandem::app
