#pragma once

#include "rounds.hpp"

namespace tandem::runner {

/// One figure of a trial's messages, where it has any.
template <class T>
Figure message_figure(T MessageFigures::* member) {
  return [member](const Measurement& m) -> std::optional<double> {
    if (!m.messages) return std::nullopt;
    return (*m.messages).*member;
  };
}

void add_message_figures(ArmFigures& figures, const Rounds& rounds);

/// The evidence, if the consumers finished clearly fewer messages than were sent.
std::optional<std::string> consumers_behind(const Rounds& rounds);

/// If any message was lost, given up or still waiting at the end.
std::optional<std::string> message_warning(const Rounds& rounds);

}  // namespace tandem::runner
