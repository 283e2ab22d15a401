#pragma once

#include "tandem/app/application.hpp"
#include "tandem/app/reply.hpp"
#include "tandem/app/request.hpp"

// The built-in routes, as far as they do not wait. A bad parameter is HttpError 400.
namespace tandem::app {

/// The query's parameter `name`, up to `most`; `usual` where it is missing or empty.
std::uint64_t query_number(const Request& request, std::string_view name, std::uint64_t usual,
                           std::uint64_t most);

Reply plaintext_reply(const Request& request);
Reply json_reply(const Request& request);
Reply cpu_reply(const Request& request);
Reply bytes_reply(const Request& request);

/// A wait and what to answer after it.
struct Delayed {
  Duration wait;
  std::uint64_t number;
  unsigned status;
  std::uint64_t size = 0;  ///< Above 0, the body is so many bytes and not the number.

  Reply reply() const;
};

/// Of `/delay/{ms}`.
Delayed delay_of(const Request& request);
/// Of `/backend?us=&status=&size=`.
Delayed upstream_delay_of(const Request& request);

/// Of `/stream?items=&interval_ms=&size=`.
spec::step::Stream stream_of(const Request& request);

/// The length of the request's body, unless it is chunked.
std::optional<std::uint64_t> body_length(const Request& request);

}  // namespace tandem::app
