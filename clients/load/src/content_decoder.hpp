#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tandem::load {

/// The most of a body that is held for a check or a capture, before decoding and after.
inline constexpr std::size_t largest_held_body = std::size_t{16} << 20;

enum class Coding : std::uint8_t { identity, gzip, brotli, zstd, unknown };
/// For the value of a Content-Encoding.
Coding coding_named(std::string_view name);

enum class Decoded : std::uint8_t { whole, too_large, broken };
/// Replaces `body` with its text, or with as much as could be had within `limit`.
Decoded decode_content(Coding coding, std::string& body, std::size_t limit);

}  // namespace tandem::load
