#pragma once

#include <cstdint>
#include <string_view>

namespace tandem::http {

/// The chunked coding of RFC 9112, section 7.1, with no buffer. Extensions and trailers are
/// checked, bounded and dropped.
class ChunkDecoder {
 public:
  enum class Result : std::uint8_t { need_more, data, end, error };

  /// The most bytes in one size line, and in all trailers together.
  static constexpr std::uint32_t max_overhead = 16384;

  /// One that `is_lenient` also takes lines that end in a bare LF, and anything in what it drops.
  explicit ChunkDecoder(bool is_lenient = false) : is_lenient_(is_lenient) {}

  /// Consumes from the front of `input`. With `Result::data`, `data` is a part of the body.
  Result next(std::string_view& input, std::string_view& data);

 private:
  enum class State : std::uint8_t {
    size_start,
    size,
    size_padding,
    extension,
    size_lf,
    data,
    data_cr,
    data_lf,
    trailer_start,
    trailer,
    trailer_lf,
    last_lf,
    end,
    error
  };

  State after(char byte);
  State after_size(char byte);
  State after_irregular(char byte) const;

  std::uint64_t remaining_ = 0;
  std::uint32_t overhead_ = 0;
  State state_ = State::size_start;
  bool is_lenient_;
};

}  // namespace tandem::http
