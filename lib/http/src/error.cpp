#include "tandem/http/error.hpp"

namespace tandem::http {

std::string_view describe(Error error) {
  switch (error) {
    case Error::none:
      break;
    case Error::bad_start_line:
      return "a first line that is not HTTP";
    case Error::bad_version:
      return "a protocol other than HTTP/1.1 or 1.0";
    case Error::bad_line_ending:
      return "a line that does not end in CRLF";
    case Error::bad_field:
      return "a malformed header";
    case Error::bad_host:
      return "a missing, repeated or malformed Host";
    case Error::bad_content_length:
      return "a malformed or conflicting Content-Length";
    case Error::bad_transfer_encoding:
      return "a malformed or conflicting Transfer-Encoding";
    case Error::unknown_transfer_coding:
      return "a transfer coding other than chunked";
    case Error::bad_chunk:
      return "a malformed chunk";
    case Error::head_too_large:
      return "a head over the size limit";
    case Error::body_too_large:
      return "a body over the size limit";
    case Error::cut_off_head:
      return "a connection closed inside the head";
    case Error::cut_off_body:
      return "a connection closed inside the body";
  }
  return "no error";
}

unsigned status_for(Error error) {
  switch (error) {
    case Error::head_too_large:
      return 431;
    case Error::body_too_large:
      return 413;
    case Error::unknown_transfer_coding:
      return 501;
    default:
      return 400;
  }
}

}  // namespace tandem::http
