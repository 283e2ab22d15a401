#pragma once

#include <span>
#include <string_view>

#include "conversation.hpp"

namespace tandem::commands::verification {

struct Check {
  std::string_view name;
  std::string_view claim;
  void (*run)(Conversation&);  ///< Throws std::runtime_error, saying what differs.
};

std::span<const Check> checks();

}  // namespace tandem::commands::verification
