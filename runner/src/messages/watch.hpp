#pragma once

#include <fstream>
#include <thread>

#include "../trials/loading.hpp"
#include "../trials/scratch.hpp"
#include "tandem/runner/ledger.hpp"

namespace tandem::runner {

/// Follows the messages of one trial, and kills a consumer if the arm says so.
class MessageWatch final : public Companion {
 public:
  explicit MessageWatch(std::optional<spec::Duration> kill_at) : kill_at_(kill_at) {}

  /// For the environment of each server.
  std::string variable() const;
  /// A second server with the same bindings and no load, which is the one to be killed.
  std::optional<Server> victim;

  /// Waits, once the load has ended, for the messages that are still under way.
  MessageFigures drain(const Loading& loading);

  std::vector<std::string> prepare(const Occasion&) override { return {}; }
  std::optional<pid_t> keeper() const override { return std::nullopt; }
  void on_window_start() override;
  void on_window_end() override;

 private:
  void read_new_lines();

  std::optional<spec::Duration> kill_at_;
  Scratch folder_;
  std::filesystem::path file_ = folder_.write("journal", "", 0);
  std::ifstream journal_{file_};
  Ledger ledger_;
  Ledger::Span span_{};
  bool killed_ = false;
  std::jthread killer_;
};

}  // namespace tandem::runner
