#include "tandem/http/chunk_decoder.hpp"

#include <charconv>

#include "tandem/http/head.hpp"

namespace tandem::http {

ChunkDecoder::Result ChunkDecoder::next(std::string_view& input, std::string_view& data) {
  while (!input.empty()) {
    if (state_ == State::data) {
      data = input.substr(0, remaining_);
      input.remove_prefix(data.size());
      remaining_ -= data.size();
      overhead_ = 0;
      if (remaining_ == 0) state_ = State::data_cr;
      return Result::data;
    }
    State next = after(input.front());
    if (next == State::error && is_lenient_) next = after_irregular(input.front());
    state_ = ++overhead_ > max_overhead ? State::error : next;
    input.remove_prefix(1);
    if (state_ == State::end) return Result::end;
    if (state_ == State::error) return Result::error;
  }
  return Result::need_more;
}

ChunkDecoder::State ChunkDecoder::after(char byte) {
  const auto expect = [byte](char wanted, State then) {
    return byte == wanted ? then : State::error;
  };
  const auto skip_line = [&](State within, State at_cr) {
    return is_field_value({&byte, 1}) ? within : expect('\r', at_cr);
  };
  switch (state_) {
    case State::size_start:
    case State::size:
    case State::size_padding:
      return after_size(byte);
    case State::extension:
      return skip_line(State::extension, State::size_lf);
    case State::size_lf:
      return expect('\n', remaining_ == 0 ? State::trailer_start : State::data);
    case State::data_cr:
      return expect('\r', State::data_lf);
    case State::data_lf:
      return expect('\n', State::size_start);
    case State::trailer_start:
      return skip_line(State::trailer, State::last_lf);
    case State::trailer:
      return skip_line(State::trailer, State::trailer_lf);
    case State::trailer_lf:
      return expect('\n', State::trailer_start);
    case State::last_lf:
      return expect('\n', State::end);
    default:
      return State::error;
  }
}

ChunkDecoder::State ChunkDecoder::after_size(char byte) {
  unsigned digit = 0;
  if (std::from_chars(&byte, &byte + 1, digit, 16).ec == std::errc{}) {
    if (state_ == State::size_padding || remaining_ >> 60 != 0) return State::error;
    remaining_ = remaining_ * 16 + digit;
    return State::size;
  }
  if (state_ == State::size_start) return State::error;
  if (byte == ' ' || byte == '\t') return State::size_padding;
  if (byte == ';') return State::extension;
  return byte == '\r' ? State::size_lf : State::error;
}

ChunkDecoder::State ChunkDecoder::after_irregular(char byte) const {
  const State after_size_line = remaining_ == 0 ? State::trailer_start : State::data;
  const bool ends_line = byte == '\n';
  switch (state_) {
    case State::size:
      return ends_line ? after_size_line : State::error;
    case State::size_padding:
    case State::extension:
    case State::size_lf:
      return ends_line ? after_size_line : State::extension;
    case State::data_cr:
      return ends_line ? State::size_start : State::error;
    case State::data_lf:
      return byte == '\r' ? State::data_lf : State::error;
    case State::trailer_start:
      return ends_line ? State::end : State::trailer;
    case State::trailer:
    case State::trailer_lf:
      return ends_line ? State::trailer_start : State::trailer;
    default:
      return State::error;
  }
}

}  // namespace tandem::http
