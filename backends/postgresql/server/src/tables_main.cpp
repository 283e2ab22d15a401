// tandem-tables is a process of its own so that it can still drop its schema after the server or
// the runner that started it has been killed.

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <random>
#include <sstream>
#include <thread>

#include "sql.hpp"
#include "tandem/net/descriptor.hpp"
#include "tandem/postgresql/connection.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/database.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::postgresql {
namespace {

constexpr const char* create_tables = R"(
CREATE TABLE world (id integer PRIMARY KEY, randomNumber integer NOT NULL);
INSERT INTO world SELECT id, id * 7919 % 10000 + 1 FROM generate_series(1, 10000) AS id;
CREATE TABLE fortune (id integer PRIMARY KEY, message varchar(2048) NOT NULL);
INSERT INTO fortune VALUES
  (1, 'A thread that sleeps still keeps its stack.'),
  (2, 'Whoever blocks the loop, blocks everyone.'),
  (3, 'The queue you can''t see is the one that''s full.'),
  (4, 'Measure twice & interleave the rounds.'),
  (5, '"Fast" is not a unit.'),
  (6, 'Ten connections serve no faster for a thousand callers.'),
  (7, 'If arrivals > departures, latency is only a matter of time.'),
  (8, 'An average hides what a percentile confesses.'),
  (9, 'Demand nothing, and nothing shall be sent — eventually.'),
  (10, 'Every retry is somebody else''s load test.'),
  (11, '<script>alert("A fortune is text, never code.");</script>'),
  (12, '待つ間にも、できる仕事はある。');
)";

std::string read_setup(const char* path) {
  std::ifstream file(path);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  std::ostringstream text;
  text << file.rdbuf();
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  return text.str().substr(text.view().starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

/// With only the new schema on the path, a setup's `DROP TABLE orders` cannot reach the user's own.
/// The path is set before each statement, since the one before may have reset it.
void fill(Connection connection, const std::string& schema, const char* setup) {
  const std::string set_path = "SET search_path = " + schema;
  std::vector<std::string> script;
  const auto add_transaction = [&](std::string_view sql) {
    script.insert(script.end(), {set_path, "BEGIN"});
    for (const std::string& statement : split_statements(sql)) {
      script.insert(script.end(), {statement, set_path});
    }
    script.emplace_back("COMMIT");
  };
  add_transaction(create_tables);
  // Otherwise autovacuum would come to the new rows in the middle of a trial.
  script.emplace_back("VACUUM ANALYZE world, fortune");
  if (setup != nullptr) add_transaction(read_setup(setup));
  try {
    connection.execute_and_close(std::move(script));
  } catch (const DatabaseError& error) {
    throw DatabaseError(fmt::format("{}: {}", setup != nullptr ? setup : schema, error.what()));
  }
}

/// A session whose server has gone may still be in a long statement, and hold locks. Those that
/// bear the schema's name are Tandem's. Behind a pooler, such a statement ends by itself.
void drop(const Address& address) {
  Connection connection(address);
  if (connection.owns_session()) {
    connection.execute(
        fmt::format("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name "
                    "= '{}' AND usename = session_user AND pid <> pg_backend_pid()",
                    address.schema));
  }
  connection.execute(fmt::format("DROP SCHEMA IF EXISTS {} CASCADE", address.schema));
}

void report(const std::exception& error) { std::fprintf(stderr, "%s\n", error.what()); }

/// The setup runs beside the wait for a signal, since it may take longer than a parting allows.
void keep_tables(const char* setup) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  std::random_device random;
  const Address address{spec::named_database().value_or(""),
                        fmt::format("tandem_{:08x}{:08x}", random(), random())};
  Connection connection(address);
  const net::Descriptor socket(net::checked(::dup(connection.descriptor()), "dup"));
  connection.execute("CREATE SCHEMA " + address.schema);
  const std::jthread filler([&] {
    try {
      fill(std::move(connection), address.schema, setup);
      std::printf("schema %s\n", address.schema.c_str());
      std::fflush(stdout);
    } catch (const std::exception& error) {
      report(error);
      ::kill(::getpid(), SIGTERM);
    }
  });
  int signal = 0;
  ::sigwait(&signals, &signal);
  ::shutdown(socket.get(), SHUT_RDWR);  // Ends a setup that still runs.
  drop(address);
}

}  // namespace
}  // namespace tandem::postgresql

int main(int argc, char** argv) {
  using namespace tandem;
  try {
    std::optional<std::string> setup;
    const spec::Command command{
        .name = "tandem-tables",
        .summary =
            "Makes a schema with Tandem's tables in the PostgreSQL that TANDEM_DATABASE names, "
            "prints its name, and drops it at Ctrl-C. Tandem starts this when it needs tables.",
        .positionals = {{"setup", "FILE", "SQL to run in the schema", spec::set_text(setup)}},
        .examples = "TANDEM_DATABASE=postgresql://localhost/shop tandem-tables orders.sql"};
    if (spec::parse_command_line(command, std::vector<std::string>(argv + 1, argv + argc))) {
      if (!spec::named_database()) throw std::runtime_error("TANDEM_DATABASE is not set");
      postgresql::keep_tables(setup ? setup->c_str() : nullptr);
    }
    return spec::exit_status::done;
  } catch (const std::exception& error) {
    postgresql::report(error);
    return spec::exit_status::cannot_start;
  }
}
