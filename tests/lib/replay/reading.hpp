#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>
#include <string>
#include <vector>

#include "tandem/replay/recording.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::replay {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

inline Recording recorded(const std::string& text, Writes writes = Writes::skip) {
  std::istringstream in(text);
  return read(in, "file", writes);
}

inline std::string refusal(const std::string& text) {
  try {
    recorded(text);
  } catch (const spec::UsageError& error) {
    return error.what();
  }
  return "it was read";
}

/// `MILLISECONDS METHOD TARGET STATUS`
inline Texts requests_of(const Recording& recording) {
  Texts texts;
  for (const Request& request : recording.requests) {
    texts.push_back(fmt::format("{} {} {} {}", request.at.count() / 1'000'000,
                                recording.messages[request.message].method,
                                recording.target(request), request.status));
  }
  return texts;
}

/// `COUNT from FIRST: REASON`
inline Texts texts_of(const std::vector<Tally>& tallies) {
  Texts texts;
  for (const Tally& each : tallies) {
    texts.push_back(fmt::format("{} from {}: {}", each.count, each.first, each.reason));
  }
  return texts;
}

}  // namespace tandem::replay
