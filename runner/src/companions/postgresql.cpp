#include "postgresql.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <thread>

#include "../trials/loading.hpp"
#include "private_postgresql.hpp"
#include "tandem/process/tables.hpp"
#include "tandem/runner/database.hpp"
#include "tandem/runner/interrupt.hpp"

namespace tandem::runner {
namespace {

/// Leaves `instance` empty where the user has named a database.
void start_unless_named(std::optional<PrivatePostgresql>& instance, const std::vector<int>& cpus,
                        const Log& log) {
  const bool is_named = spec::named_database().has_value();
  const auto programs = PrivatePostgresql::find_programs();
  if (!exists(process::Tables::program())) {
    throw TrialEnded(Status::skipped,
                     fmt::format("this build has no PostgreSQL support; run: sudo apt-get install "
                                 "libpq-dev{} && scripts/build",
                                 is_named || programs ? "" : " postgresql"));
  }
  if (is_named) return;
  if (!programs) {
    throw TrialEnded(Status::skipped,
                     "PostgreSQL is not installed; run: sudo apt-get install postgresql");
  }
  instance.emplace(*programs, cpus, log);
}

std::vector<std::string> environment_of(const std::optional<PrivatePostgresql>& instance) {
  return instance ? instance->environment() : std::vector<std::string>();
}

std::vector<std::string> with_schema(std::vector<std::string> environment,
                                     const process::Tables& tables) {
  environment.push_back(fmt::format("{}={}", spec::schema_variable, tables.schema()));
  return environment;
}

class Postgresql final : public Companion {
 public:
  explicit Postgresql(const Occasion& occasion) {
    start_unless_named(instance_, occasion.cpus, occasion.log);
  }

  std::vector<std::string> prepare(const Occasion& occasion) override {
    restart_at_ = occasion.point.database->restart_at;
    if (restart_at_ && !instance_) {
      throw TrialEnded(Status::skipped,
                       "only a private PostgreSQL is ever restarted; unset TANDEM_DATABASE");
    }
    if (failure_) throw std::runtime_error(*failure_);
    if (instance_ && !instance_->is_running()) instance_->restart();
    // A server that is kept running keeps its tables. All others share the nameless place.
    tables_.erase("");
    const std::string owner = occasion.arm.keep_running ? occasion.arm.name : "";
    return with_schema(environment_of(instance_), tables_of(owner, *occasion.point.database));
  }

  std::optional<pid_t> keeper() const override {
    return instance_ && !restart_at_ ? std::optional(instance_->keeper()) : std::nullopt;
  }

  void on_window_start() override {
    if (!restart_at_) return;
    restarter_ = std::jthread([this](const std::stop_token& stop) { restart_later(stop); });
  }

  void on_window_end() override { restarter_ = {}; }

 private:
  const process::Tables& tables_of(const std::string& owner, const spec::Database& database) {
    try {
      return tables_
          .try_emplace(owner, database.setup, environment_of(instance_),
                       [this] { return !interrupted_; })
          .first->second;
    } catch (const std::runtime_error& error) {
      if (interrupted_) throw Interrupted();
      failure_ = error.what();
      throw;
    }
  }

  void restart_later(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, *restart_at_, [] { return false; });
    try {
      if (!stop.stop_requested()) instance_->restart();
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
  }

  const std::atomic<bool>& interrupted_ = catch_interruptions();
  std::optional<PrivatePostgresql> instance_;
  std::map<std::string, process::Tables> tables_;
  std::optional<spec::Duration> restart_at_;
  std::optional<std::string> failure_;  ///< Every later trial would wait for it again.
  std::jthread restarter_;
};

}  // namespace

bool needs_postgresql(const Occasion& occasion) {
  return occasion.point.database && occasion.arm.kind != spec::Arm::Kind::url;
}

std::unique_ptr<Companion> start_postgresql(const Occasion& occasion) {
  return std::make_unique<Postgresql>(occasion);
}

void keep_database(const std::filesystem::path& setup) {
  const std::atomic<bool>& interrupted = catch_interruptions();
  const spec::Redactor redactor;
  std::optional<PrivatePostgresql> instance;
  start_unless_named(instance, {}, {.redactor = redactor});
  const process::Tables tables(setup, environment_of(instance), [&] { return !interrupted; });
  std::string set;
  std::string unset;
  for (const std::string& variable : with_schema(environment_of(instance), tables)) {
    (variable.find('=') == variable.npos ? unset : set) += ' ' + shell_word(variable);
  }
  fmt::print("export{}{}\n", set, unset.empty() ? "" : "; unset" + unset);
  std::fflush(stdout);
  fmt::print(stderr, "Paste that line into another shell. Ctrl-C removes {}.\n",
             instance ? "this database" : "Tandem's tables from your database");
  while (!interrupted) std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

}  // namespace tandem::runner
