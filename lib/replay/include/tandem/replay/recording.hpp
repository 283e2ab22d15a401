#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "tandem/spec/load_request.hpp"

// Recorded traffic, read from an access log, a HAR file or a list of paths.
namespace tandem::replay {

/// All of a request but its target. It is sent as it is, with no variables, and has no header
/// about a host, the connection or the body's length. A HAR's headers and bodies hold secrets.
struct Message {
  std::string method;
  std::vector<spec::Header> headers;
  std::string body;
};

struct Request {
  std::chrono::nanoseconds at{};  ///< Since the first request; 0 in a file without times.
  std::uint32_t target_begin = 0;
  std::uint32_t target_size = 0;
  std::uint32_t message = 0;  ///< In `Recording::messages`.
  std::uint16_t route = 0;    ///< In `Recording::routes`.
  std::uint16_t status = 0;   ///< As logged; 0 where no reply was.
};

/// So many lines or entries, and what is true of them: `12`, `not a line of an access log`.
struct Tally {
  std::string reason;
  std::uint64_t count = 0;
  std::uint64_t first = 0;  ///< The number of the first such line or entry, from 1.
};

enum class Format { access_log, har, paths };

struct Recording {
  static constexpr std::size_t most_routes = 50;

  Format format = Format::paths;
  std::vector<Request> requests;  ///< In order of time, and never empty.
  std::vector<Message> messages;
  /// `GET /items/{id}`, fit to show, the busiest first. Beyond the bound the last is `other`.
  std::vector<std::string> routes;
  std::vector<Tally> skipped;  ///< Left out, the writes included.
  std::vector<Tally> altered;  ///< Among `requests`, but without something that they had.
  std::string targets;

  bool timed() const { return format != Format::paths; }
  /// A path with its query, in visible ASCII. It may hold secrets.
  std::string_view target(const Request& request) const {
    return {targets.data() + request.target_begin, request.target_size};
  }
};

/// Whether to keep the methods other than GET, HEAD, OPTIONS and TRACE.
enum class Writes { skip, keep };

/// Reads once from start to end, so a pipe will do. Throws spec::UsageError, which starts with the
/// file's name and quotes nothing from it, if it is of another kind or leaves nothing to send.
Recording read(const std::filesystem::path& file, Writes writes);
Recording read(std::istream& in, std::string_view name, Writes writes);

}  // namespace tandem::replay
