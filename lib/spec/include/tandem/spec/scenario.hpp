#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tandem/results/plan.hpp"
#include "tandem/spec/database.hpp"
#include "tandem/spec/hosts.hpp"
#include "tandem/spec/load.hpp"
#include "tandem/spec/redactor.hpp"
#include "tandem/spec/server.hpp"
#include "tandem/spec/units.hpp"

// A scenario after reading: checked, with its overrides applied and its sweep expanded.
// Texts for people (names, title, question, params, resolved) hold no secrets. The specs do.
namespace tandem::spec {

/// One of the servers compared.
struct Arm {
  using Kind = results::ArmKind;

  std::string name;  ///< Any printable text, so not safe as a file's name.
  Kind kind = Kind::model;
  std::string target;  ///< For people: the model, or the command or URL without secrets.

  /// `Kind::model`: what the server will make of `server_file`.
  ServerSpec server;
  /// `Kind::model`: the text of a file for `tandem-server --scenario`, with this point's service
  /// and this arm's options. It lacks the port, the upstream and the folder of `Point::files`.
  /// It may hold the passwords of `[auth]`, so it does not belong among the results.
  std::string server_file;

  std::string command;  ///< `Kind::command`: a shell command line, in which `{port}` may stand.
  /// The base that the routes' paths are added to. A command has one if its port is fixed.
  std::string url;

  Host host;
  std::vector<std::string> variables;  ///< On another host: the `${NAME}`s that it needs there.

  std::string ready;  ///< A path to poll. Empty: the path of the first request.
  Duration ready_timeout = std::chrono::seconds(60);
  bool keep_running = false;       ///< One process serves all the rounds of a point.
  std::optional<Duration> warmup;  ///< Instead of the load's, whenever the server is fresh.
  bool auto_warmup = false;        ///< A fresh server is loaded until it has stopped changing.
  /// When, from the window's start, a second process with the same consumers is killed.
  std::optional<Duration> kill_consumer;

  /// It is reached over TLS. A model, or a command with `{cert}`, gets a throwaway certificate.
  bool tls = false;
  /// So many of the load's connections become streams of one HTTP/2 connection.
  std::optional<std::size_t> multiplex;

  bool takes_certificate() const {
    return kind == Kind::model ? tls : command.find("{cert}") != std::string::npos;
  }
};

/// A swept key and its value at one point.
struct Param {
  std::string key;                                              ///< `load.connections`
  std::variant<std::int64_t, double, bool, std::string> value;  ///< As written: 1000, "50ms".
  std::optional<double> magnitude;  ///< For an axis: the number, the seconds or the bytes.
};

/// A file for the runner to make, in a folder that it passes as `--files`.
struct GeneratedFile {
  std::string name;  ///< One path segment, safe to create.
  std::uint64_t size = 0;
};

/// One combination of the swept values.
struct Point {
  std::vector<Param> params;  ///< In the order of `[sweep]`; the last varies fastest.
  std::vector<Arm> arms;      ///< The same names at every point; the first is the baseline.
  LoadSpec load;              ///< With the routes as its mix, and no URL.
  bool auto_window = false;   ///< The load names no window, so its `duration` is only a default.
  std::vector<GeneratedFile> files;
  Hosts hosts;
  bool needs_upstream = false;       ///< Some route has a `call` step.
  std::optional<Database> database;  ///< Present where one is needed.
};

/// The load as this arm gets it. It has as many requests under way as any other arm's.
LoadSpec load_for(const Arm& arm, LoadSpec load);

struct Scenario {
  std::string name;  ///< The file's stem.
  std::string title;
  std::string question;
  std::string metric = "goodput";              ///< The `name` of a row in the table of metrics.
  std::optional<std::size_t> rounds;           ///< Absent: until each point is settled.
  Duration budget = std::chrono::minutes(10);  ///< For one point, where `rounds` is absent.
  double margin = 0.1;
  std::vector<Point> points;     ///< At least one.
  std::filesystem::path folder;  ///< Where the arms' commands run: that of the file.
  std::string resolved;          ///< A scenario file with the overrides in and the secrets out.
  Redactor redactor;             ///< Knows this scenario's secrets.
  /// Differs whenever what the run sends or starts differs: a setting, a variable's value, or the
  /// content of a body or of the database's setup. It holds secrets, so never show or save it.
  std::string inputs;
};

/// The time that all trials take if servers start and stop at once. A search for the capacity
/// takes as many windows as it needs, and `auto` as many rounds, so they have no estimate.
std::optional<Duration> expected_time(const Scenario& scenario);

}  // namespace tandem::spec
