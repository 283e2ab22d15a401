#include <fmt/format.h>

#include "private_postgresql.hpp"
#include "tandem/postgresql/tables.hpp"
#include "tandem/runner/backend.hpp"
#include "tandem/runner/interrupt.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::runner {
namespace {

/// Leaves `instance` empty where the user has named a database.
void start_unless_named(std::optional<PrivatePostgresql>& instance, const std::vector<int>& cpus,
                        const Log& log) {
  const bool is_named = spec::named_database().has_value();
  const auto programs = PrivatePostgresql::find_programs();
  if (!exists(postgresql::Tables::program())) {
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
                                     const postgresql::Tables& tables) {
  environment.push_back(fmt::format("{}={}", spec::schema_variable, tables.schema()));
  return environment;
}

class PostgresqlBackend final : public Backend {
 public:
  std::optional<ServerSetup> prepare(const TrialContext& trial) override {
    const bool is_wanted = trial.point.database && trial.point.database->kind == "postgresql";
    if (!is_wanted || trial.arm.kind == spec::Arm::Kind::url) return std::nullopt;
    if (!trial.arm.host.ssh.empty() && !spec::named_database()) {
      throw TrialEnded(Status::skipped,
                       fmt::format("another host cannot reach the private PostgreSQL; set {}",
                                   spec::database_variable));
    }
    if (!started_) {
      start_unless_named(instance_, trial.cpus, trial.log_for("postgresql"));
      started_ = true;
      if (!instance_) {
        trial.observer.say(
            fmt::format("Using the PostgreSQL that {} names.", spec::database_variable));
      }
    }
    restart_at_ = trial.point.database->restart_at;
    if (restart_at_ && !instance_) {
      throw TrialEnded(Status::skipped,
                       "only a private PostgreSQL is ever restarted; unset TANDEM_DATABASE");
    }
    if (failure_) throw std::runtime_error(*failure_);
    if (instance_ && !instance_->is_running()) instance_->restart();
    // A server that is kept running keeps its tables. All others share the nameless place.
    tables_.erase("");
    const std::string owner = trial.arm.keep_running ? trial.arm.name : "";
    return {{with_schema(environment_of(instance_), tables_of(owner, *trial.point.database)),
             {"--database"}}};
  }

  std::optional<pid_t> keeper() const override {
    return instance_ && !restart_at_ ? std::optional(instance_->keeper()) : std::nullopt;
  }

  void on_window_start(const ActiveTrial&) override {
    if (restart_at_) restarter_ = after_delay(*restart_at_, [this] { restart(); });
  }

  void on_window_end() override { restarter_ = {}; }

 private:
  const postgresql::Tables& tables_of(const std::string& owner, const spec::Database& database) {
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

  void restart() {
    try {
      instance_->restart();
    } catch (const std::exception& error) {
      failure_ = error.what();
    }
  }

  const std::atomic<bool>& interrupted_ = catch_interruptions();
  bool started_ = false;
  std::optional<PrivatePostgresql> instance_;
  std::map<std::string, postgresql::Tables> tables_;
  std::optional<spec::Duration> restart_at_;
  std::optional<std::string> failure_;  ///< Every later trial would wait for it again.
  std::jthread restarter_;
};

int keep_database(std::span<const std::string> arguments) {
  std::string setup;
  const spec::Command command{
      .name = "tandem database",
      .summary =
          "Starts a private PostgreSQL with Tandem's tables, or makes them in the one that "
          "TANDEM_DATABASE names, and removes it all at Ctrl-C.",
      .options = {{"setup", "FILE", "SQL to run in Tandem's schema", spec::set_text(setup)}},
      .examples = "tandem database\ntandem database --setup orders.sql"};
  if (!spec::parse_command_line(command, arguments)) return spec::exit_status::done;
  const std::atomic<bool>& interrupted = catch_interruptions();
  const spec::Redactor redactor;
  std::optional<PrivatePostgresql> instance;
  start_unless_named(instance, {}, {.redactor = redactor});
  const postgresql::Tables tables(setup, environment_of(instance), [&] { return !interrupted; });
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
  return spec::exit_status::done;
}

}  // namespace

void add_postgresql(BackendRegistry& registry) {
  registry.factories.emplace_back([] { return std::make_unique<PostgresqlBackend>(); });
  registry.commands.push_back(
      {"database", "Keep a private PostgreSQL with Tandem's tables, to try things by hand",
       keep_database});
}

}  // namespace tandem::runner
