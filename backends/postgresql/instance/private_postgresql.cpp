#include "private_postgresql.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "tandem/net/socket.hpp"
#include "tandem/spec/database.hpp"

namespace tandem::runner {
namespace {

constexpr std::chrono::seconds patience_for_postgresql(60);

bool holds_postgresql(const std::filesystem::path& folder) {
  return exists(folder / "initdb") && exists(folder / "postgres");
}

/// Adds the removal of the user's other PG variables, which are meant for another database.
std::vector<std::string> instead_of_pg_variables(std::vector<std::string> own) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    const auto sets_it = [&](const std::string& each) { return each.starts_with(name + '='); };
    if (name.starts_with("PG") && std::ranges::none_of(own, sets_it)) own.push_back(name);
  }
  return own;
}

}  // namespace

std::optional<std::filesystem::path> PrivatePostgresql::find_programs() {
  namespace fs = std::filesystem;
  if (const char* named = std::getenv("TANDEM_POSTGRESQL_BIN")) {
    return holds_postgresql(named) ? std::optional(fs::absolute(named)) : std::nullopt;
  }
  // Debian keeps them off PATH, in a folder for each version.
  std::optional<fs::path> newest;
  std::error_code absent;
  for (const fs::directory_entry& version : fs::directory_iterator("/usr/lib/postgresql", absent)) {
    const fs::path folder = version.path() / "bin";
    if (!holds_postgresql(folder)) continue;
    if (!newest || ::strverscmp(folder.c_str(), newest->c_str()) > 0) newest = folder;
  }
  return newest;
}

PrivatePostgresql::PrivatePostgresql(std::filesystem::path programs, std::vector<int> cpus, Log log)
    : programs_(std::move(programs)), cpus_(std::move(cpus)), log_(std::move(log)) {
  if (log_.file.empty()) log_.file = home_.path() / "log";
  initialise();
  port_ = std::to_string(net::free_port());
  start();
}

process::Launch PrivatePostgresql::launch_of(std::vector<std::string> arguments,
                                             const std::vector<int>& cpus) const {
  process::Launch launch = home_.launch(std::move(arguments), cpus);
  launch.environment = instead_of_pg_variables(std::move(launch.environment));
  return launch;
}

void PrivatePostgresql::initialise() {
  const std::string password = random_token();
  permissions(home_.write("pgpass", "*:*:*:tandem:" + password + '\n'),
              std::filesystem::perms::owner_read);
  const process::Finished initdb = process::run(
      launch_of({programs_ / "initdb", "--pgdata=data", "--username=tandem",
                 "--pwfile=" + home_.write("password", password).string(), "--auth=scram-sha-256",
                 "--encoding=UTF8", "--no-locale", "--no-sync"},
                {}),
      patience_for_postgresql);
  if (initdb.exit.succeeded()) return;
  throw std::runtime_error(fmt::format("PostgreSQL's initdb {} in {}:\n{}", initdb.exit.describe(),
                                       home_.path().string(), initdb.output));
}

void PrivatePostgresql::start() {
  process::Launch launch = launch_of(
      {programs_ / "postgres", "-D", "data", "-p", port_, "--listen_addresses=127.0.0.1",
       "--unix_socket_directories=", "--max_connections=1000", "--log_line_prefix=",
       "--dynamic_shared_memory_type=mmap",  // In the folder, so that nothing is left in /dev/shm.
       "--fsync=off"},
      cpus_);
  launch.parting_signal = SIGQUIT;  // Killed outright, it would leave shared memory behind.
  output_.emplace(child_.emplace(launch), log_, "LOG:  database system is ready to accept");
  if (!output_->take(patience_for_postgresql)) {
    throw std::runtime_error("PostgreSQL did not start" + output_->tail());
  }
}

void PrivatePostgresql::restart() {
  if (child_) {
    child_->signal(SIGINT);
    child_->wait_for_tree(patience_for_postgresql);
  }
  output_.reset();
  start();
}

std::vector<std::string> PrivatePostgresql::environment() const {
  return instead_of_pg_variables(
      {fmt::format("{}=postgresql://tandem@127.0.0.1:{}/postgres", spec::database_variable, port_),
       "PGHOST=127.0.0.1", "PGHOSTADDR=127.0.0.1", "PGPORT=" + port_, "PGUSER=tandem",
       "PGDATABASE=postgres", "PGSSLMODE=disable",
       "PGPASSWORD=", "PGPASSFILE=" + (home_.path() / "pgpass").string()});
}

}  // namespace tandem::runner
