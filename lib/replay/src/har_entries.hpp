#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tandem/spec/load_request.hpp"

// What replay needs of a HAR file, as the file has it. A member that it lacks is empty.
namespace tandem::replay {

struct HarParameter {
  std::string name;
  std::string value;
  std::string file_name;
  std::string content_type;
};

struct HarBody {
  std::string mime_type;
  std::string text;
  std::string encoding;
  std::vector<HarParameter> parameters;
};

struct HarEntry {
  std::string started;
  std::string method;
  std::string url;
  std::vector<spec::Header> headers;
  HarBody body;
  std::int64_t status = 0;
  bool crossed_network = true;
  std::string cache;  ///< Chrome's name of the cache that answered instead of the server.
};

/// Throws Refusal unless `json` is a HAR file.
std::vector<HarEntry> parse_har(std::string json);

}  // namespace tandem::replay
