#include <fmt/format.h>

#include <fstream>
#include <utility>

#include "tandem/messaging/ledger.hpp"
#include "tandem/runner/backend.hpp"

namespace tandem::runner {
namespace {

constexpr std::chrono::seconds longest_drain(60);

Ledger::Time monotonic_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

/// The file in which one trial's servers note what becomes of each message.
struct JournalReader {
  /// A line that is only partly there is read again next time.
  void read_new_lines() {
    std::string line;
    while (std::getline(stream, line) && !stream.eof()) ledger.add(line);
    stream.clear();
    stream.seekg(-std::ssize(line), std::ios::cur);
  }

  TemporaryFolder folder;
  std::filesystem::path file = folder.write("journal", "", 0);
  std::ifstream stream{file};
  Ledger ledger;
};

/// Follows the messages of each trial, and kills a consumer if the arm says so.
class LedgerBackend final : public Backend {
 public:
  std::optional<ServerSetup> prepare(const TrialContext& trial) override {
    journal_.reset();
    if (trial.arm.server.service.binding_work.empty()) return std::nullopt;
    if (!trial.arm.host.ssh.empty()) {
      throw TrialEnded(Status::skipped, "messages cannot be counted on another host");
    }
    killed_ = false;
    return {{.environment = {fmt::format("{}={}", spec::journal_variable,
                                         journal_.emplace().file.string())},
             .needs_twin = trial.arm.kill_consumer.has_value(),
             .needs_cpus = false}};
  }

  void on_window_start(const ActiveTrial& trial) override {
    span_.start = monotonic_now();
    if (!trial.arm.kill_consumer) return;
    killer_ = after_delay(*trial.arm.kill_consumer, [this, twin = trial.twin] {
      killed_ = !twin->ending();
      if (killed_) twin->host()->signal(Host::Signal::kill);
    });
  }

  void on_window_end() override {
    span_.end = monotonic_now();
    killer_ = {};
  }

  /// Waits for the messages that are still under way.
  void after_load(const ActiveTrial& trial, Measurement& measurement) override {
    if (trial.arm.kill_consumer && !killed_) {
      throw TrialEnded(Status::spoiled,
                       "no consumer was killed: it had ended, or kill_consumer is past the window");
    }
    span_.load_end = monotonic_now();
    Ledger::Time last_progress = span_.load_end;
    for (std::size_t before = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
      journal_->read_new_lines();
      span_.given_up = monotonic_now();
      const std::size_t open = journal_->ledger.open_from_before(span_.load_end);
      if (std::exchange(before, open) != open) last_progress = span_.given_up;
      span_.stalled = span_.given_up - last_progress > trial.load.timeout;
      const bool overdue = span_.given_up - span_.load_end > longest_drain + trial.load.timeout;
      if (open == 0 || span_.stalled || overdue) break;
      if (!trial.observer.keep_going()) throw Interrupted();
      if (const auto how = trial.server.ending()) {
        throw trial.server.failure("crashed while its consumers caught up: it " + *how);
      }
    }
    measurement.messages =
        journal_->ledger.figures(span_, &measurement.histograms.value()["delivery"]);
  }

  std::optional<std::string> finish() override {
    killer_ = {};
    return std::nullopt;
  }

 private:
  std::optional<JournalReader> journal_;
  Ledger::Span span_{};
  bool killed_ = false;
  std::jthread killer_;
};

}  // namespace

void add_messaging(BackendRegistry& registry) {
  registry.factories.emplace_back([] { return std::make_unique<LedgerBackend>(); });
}

}  // namespace tandem::runner
