#pragma once

#include "turn.hpp"

namespace tandem::runner {

/// How a point's windows are chosen.
enum class Windows {
  given,  ///< One, as the load says.
  long_,  ///< One, from the latency seen.
  short_  ///< Many, from the latency seen, so that the arms can take turns.
};

/// What a server that is kept between rounds, or a URL's, carries over.
struct ServerHistory {
  bool is_warm = false;
  spec::Duration mean{};  ///< Of the latest latencies, as are the next two.
  spec::Duration p99{};
  spec::Duration quickest{};
  spec::Duration least_lead_in{};
  std::uint64_t next_number = 0;  ///< For `{seq}`.
};

/// One arm's part of one round: its warm-up and its turns.
class ArmRun {
 public:
  /// `history` must outlive it. An `auto` warm-up ends after `longest_warmup`.
  ArmRun(ActiveTrial trial, ServerHistory& history, Windows windows, spec::Duration longest_warmup);

  void await_server();
  void warm_up();
  /// How long its windows should last together. What took long to warm is worth more of them.
  spec::Duration wanted() const;
  /// A turn that the machine spoils is taken again.
  void measure();
  /// Times each route with one user, so that no route waits behind another.
  void measure_routes_alone();
  Measurement finish();

 private:
  spec::LoadSpec next_load(spec::LoadSpec load);
  spec::LoadSpec sized(spec::LoadSpec load, spec::Duration least_window) const;
  void learn_from(const load::Result& result);

  ActiveTrial trial_;
  ServerHistory& history_;
  Windows windows_;
  spec::Duration longest_warmup_;
  std::uint64_t loads_made_ = 0;
  spec::Duration warmup_{};
  std::optional<bool> steady_;
  std::vector<Turn> turns_;
  std::size_t redone_ = 0;
  std::map<std::string, stats::Histogram> alone_;  ///< By route.
  spec::Duration mean_alone_{};
};

}  // namespace tandem::runner
