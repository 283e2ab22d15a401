// The least that a blocking server must do for /db and /queries: each thread has one client and one
// connection of its own, parses no request, and waits inside libpq.

#include <fmt/format.h>
#include <libpq-fe.h>
#include <sys/socket.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <random>
#include <thread>
#include <vector>

#include "exchange.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/database.hpp"

namespace tandem::floor {
namespace {

struct Reading {
  std::string schema;
  std::size_t rows = 1;
  bool pipelined = false;
};

class RowServer {
 public:
  RowServer(const Reading& reading, unsigned seed) : reading_(reading), random_(seed) {
    const std::string sql =
        fmt::format("SELECT id, randomNumber FROM {}.world WHERE id = $1", reading.schema);
    require(Result(PQprepare(link_.get(), "read", sql.c_str(), 0, nullptr), PQclear),
            PGRES_COMMAND_OK);
    if (reading.pipelined) PQenterPipelineMode(link_.get());
  }

  /// Each read is taken for one whole request.
  void serve(int socket) {
    std::array<char, 4096> request;
    while (recv(socket, request.data(), request.size(), 0) > 0) {
      const std::string reply = reply_with(read_rows(), false);
      send(socket, reply.data(), reply.size(), MSG_NOSIGNAL);
    }
  }

 private:
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

  std::string read_rows() {
    std::string body;
    if (reading_.pipelined) ask_for_all();
    for (std::size_t index = 0; index < reading_.rows; ++index) {
      if (!reading_.pipelined) ask();
      const Result row = next_result();
      require(row, PGRES_TUPLES_OK);
      fmt::format_to(std::back_inserter(body), R"({{"id":{},"randomNumber":{}}})",
                     PQgetvalue(row.get(), 0, 0), PQgetvalue(row.get(), 0, 1));
      next_result();  // The null that ends a statement.
      if (reading_.pipelined) require(next_result(), PGRES_PIPELINE_SYNC);
    }
    return body;
  }

  void ask() {
    const std::string id = std::to_string(random_() % 10'000 + 1);
    const char* value = id.c_str();
    PQsendQueryPrepared(link_.get(), "read", 1, &value, nullptr, nullptr, 0);
  }

  void ask_for_all() {
    net::set_corked(PQsocket(link_.get()), true);
    for (std::size_t index = 0; index < reading_.rows; ++index) {
      ask();
      PQpipelineSync(link_.get());
    }
    net::set_corked(PQsocket(link_.get()), false);
  }

  Result next_result() { return {PQgetResult(link_.get()), PQclear}; }

  void require(const Result& result, ExecStatusType wanted) const {
    if (PQresultStatus(result.get()) == wanted) return;
    throw std::runtime_error(PQerrorMessage(link_.get()));
  }

  const Reading& reading_;
  std::minstd_rand random_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> link_{PQconnectdb(""), PQfinish};
};

void serve_rows(const std::vector<std::string>& arguments) {
  std::uint16_t port = 0;
  std::size_t connections = 8;
  Reading reading;
  const spec::Command command{
      "floor-database",
      "Answers each request with rows of the database that `tandem database` exports, on loopback.",
      {{"port", "PORT", "0 picks a free one (0)", spec::set_count(port, 0, 65535)},
       {"connections", "N", "Clients served at once (8)", spec::set_count(connections, 1, 500)},
       {"rows", "N", "Statements for each request (1)", spec::set_count(reading.rows, 1, 500)},
       {"pipeline", "", "Send them at once, each with a sync", spec::set_flag(reading.pipelined)}}};
  if (!spec::parse_command_line(command, arguments)) return;
  const char* schema = std::getenv(spec::schema_variable);
  if (schema == nullptr) throw std::runtime_error("TANDEM_DATABASE_SCHEMA is not set");
  reading.schema = schema;

  std::vector<RowServer> servers;
  while (servers.size() < connections) servers.emplace_back(reading, servers.size() + 1);
  const int listener = listen_on(port);
  announce("http", port);
  std::vector<std::jthread> threads;
  threads.reserve(connections);
  for (RowServer& server : servers) {
    threads.emplace_back([&server, listener] {
      std::_Exit(run_program([&] {
        while (true) {
          server.serve(
              net::Descriptor(checked(accept(listener, nullptr, nullptr), "accept")).get());
        }
      }));
    });
  }
}

}  // namespace
}  // namespace tandem::floor

int main(int argc, char** argv) {
  return tandem::floor::run_program([=] { tandem::floor::serve_rows({argv + 1, argv + argc}); });
}
