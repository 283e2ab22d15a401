#pragma once

#include <stdexcept>
#include <string_view>

// Each target takes any bytes, and throws where the code under test breaks its contract.
// libFuzzer drives them in `scripts/fuzz`, and seeded mutations do in the ordinary tests.
namespace tandem::fuzz {

void scenario(std::string_view input);
void http_parser(std::string_view input);
void trace_export(std::string_view input);
void request_target(std::string_view input);
void recording(std::string_view input);

inline void require(bool holds, const char* contract) {
  if (!holds) throw std::logic_error(contract);
}

}  // namespace tandem::fuzz
