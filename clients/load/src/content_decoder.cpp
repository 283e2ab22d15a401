#include "content_decoder.hpp"

#include <brotli/decode.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <memory>
#include <span>

#include "tandem/http/head.hpp"

namespace tandem::load {
namespace {

/// What a decoder made of one call.
struct DecodedBlock {
  std::size_t size = 0;
  bool has_ended = false;
  bool has_more = false;
};

Decoded decode_blocks(std::string& text, std::size_t limit, auto decode) {
  std::array<unsigned char, std::size_t{32} << 10> block;
  for (;;) {
    const DecodedBlock made = decode(std::span(block));
    text.append(reinterpret_cast<const char*>(block.data()), made.size);
    if (text.size() > limit) return Decoded::too_large;
    if (made.has_ended) return Decoded::whole;
    if (!made.has_more) return Decoded::broken;
  }
}

Decoded decode_gzip(std::string& bytes, std::string& text, std::size_t limit) {
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(bytes.data()),
                  .avail_in = static_cast<uInt>(bytes.size())};
  constexpr int either_header = 32;
  if (inflateInit2(&stream, MAX_WBITS + either_header) != Z_OK) return Decoded::broken;
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  return decode_blocks(text, limit, [&stream](auto block) {
    stream.next_out = block.data();
    stream.avail_out = static_cast<uInt>(block.size());
    int status = inflate(&stream, Z_NO_FLUSH);
    // One member may follow another.
    if (status == Z_STREAM_END && stream.avail_in != 0) status = inflateReset(&stream);
    return DecodedBlock{block.size() - stream.avail_out, status == Z_STREAM_END, status == Z_OK};
  });
}

Decoded decode_brotli(const std::string& bytes, std::string& text, std::size_t limit) {
  const std::unique_ptr<BrotliDecoderState, void (*)(BrotliDecoderState*)> state(
      BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance);
  const auto* next = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::size_t left = bytes.size();
  return decode_blocks(text, limit, [&](auto block) {
    std::uint8_t* out = block.data();
    std::size_t room = block.size();
    const auto status =
        BrotliDecoderDecompressStream(state.get(), &left, &next, &room, &out, nullptr);
    return DecodedBlock{block.size() - room, status == BROTLI_DECODER_RESULT_SUCCESS,
                        status == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT};
  });
}

Decoded decode_zstd(const std::string& bytes, std::string& text, std::size_t limit) {
  thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> state(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_DCtx_reset(state.get(), ZSTD_reset_session_only);
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  return decode_blocks(text, limit, [&](auto block) {
    ZSTD_outBuffer out{block.data(), block.size(), 0};
    const std::size_t status = ZSTD_decompressStream(state.get(), &out, &in);
    return DecodedBlock{out.pos, status == 0 && in.pos == in.size,
                        ZSTD_isError(status) == 0 && (in.pos < in.size || out.pos == out.size)};
  });
}

}  // namespace

Coding coding_named(std::string_view name) {
  const auto is = [name](std::string_view known) {
    return http::equals_ignoring_case(name, known);
  };
  if (name.empty() || is("identity")) return Coding::identity;
  if (is("gzip") || is("x-gzip") || is("deflate")) return Coding::gzip;
  if (is("br")) return Coding::brotli;
  return is("zstd") ? Coding::zstd : Coding::unknown;
}

Decoded decode_content(Coding coding, std::string& body, std::size_t limit) {
  if (coding == Coding::identity || body.empty()) return Decoded::whole;
  std::string text;
  const Decoded outcome = coding == Coding::gzip     ? decode_gzip(body, text, limit)
                          : coding == Coding::brotli ? decode_brotli(body, text, limit)
                          : coding == Coding::zstd   ? decode_zstd(body, text, limit)
                                                     : Decoded::broken;
  body = std::move(text);
  return outcome;
}

}  // namespace tandem::load
