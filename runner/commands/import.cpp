#include "tandem/traces/import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <system_error>

#include "commands.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/quantiles.hpp"

namespace tandem::commands {
namespace {

using Files = std::vector<std::filesystem::path>;

constexpr std::uint64_t largest_imported_pool = 100'000;
constexpr std::size_t most_files_named = 5;

spec::Options import_options(traces::Settings& settings, std::filesystem::path& out) {
  const auto set_cpu = [&settings](std::string_view text, spec::Source source) {
    settings.cpu = spec::parse_duration(text, source);
    if (settings.cpu > spec::longest_step) throw spec::UsageError("the limit is 1h");
  };
  const auto set_database_pool = [&settings](std::string_view text, spec::Source) {
    const std::size_t equals = text.find('=');
    const std::string name(equals == text.npos ? "" : text.substr(0, equals));
    settings.database_pools[name] =
        spec::parse_count_between(text.substr(equals + 1), 1, largest_imported_pool);
  };
  const auto set_sampled = [&settings](std::string_view text, spec::Source) {
    settings.sampled = spec::parse_share(text);
    if (settings.sampled == 0) throw spec::UsageError("must be above 0");
  };
  return {{"service", "NAME", "The service to model (the one that gets the requests from outside)",
           spec::set_text(settings.service)},
          {"out", "FILE", "Write the scenario here (standard output)", spec::set_text(out), 'o'},
          {"cpu", "DURATION", "The CPU time of one request (a guess)", set_cpu},
          {"pool", "N", "The service's threads for requests (a guess)",
           spec::set_count(settings.pool, 1, largest_imported_pool)},
          {"db-pool", "[NAME=]N", "Its connections to each database, or to one (a guess)",
           set_database_pool, '\0', true},
          {"sampled", "SHARE", "The share of its requests that was traced (100%)", set_sampled}};
}

Files files_among(const Files& paths) {
  Files files;
  for (const std::filesystem::path& path : paths) {
    if (!std::filesystem::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    const auto first = std::ssize(files);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (entry.is_regular_file()) files.push_back(entry.path());
    }
    if (std::ssize(files) == first) throw spec::UsageError(path.string() + " holds no files");
    std::sort(files.begin() + first, files.end());
  }
  return files;
}

[[noreturn]] void refuse_file(std::string_view verb, const std::string& name) {
  throw spec::UsageError(
      fmt::format("cannot {} {}: {}", verb, name, std::generic_category().message(errno)));
}

/// A file without spans is passed over if another has some.
traces::Export read_exports(const Files& files, const std::filesystem::path& out) {
  traces::Export traces;
  std::vector<std::string> others;
  for (const std::filesystem::path& file : files) {
    std::ifstream input(file, std::ios::binary);
    if (!input) refuse_file("read", file);
    const std::string seems = traces::read_spans(input, file, traces);
    if (input.bad()) refuse_file("read", file);
    std::error_code missing;
    if (!seems.empty()) {
      others.push_back(fmt::format("{} seems to be {}.", file.string(), seems));
    } else if (std::filesystem::equivalent(file, out, missing)) {
      throw spec::UsageError("--out would overwrite the traces in " + file.string());
    }
  }
  if (const std::size_t count = others.size(); count > most_files_named) {
    others.resize(most_files_named);
    others.push_back(fmt::format("{} more files hold no spans.", count - most_files_named));
  }
  if (traces.spans.empty()) {
    throw spec::UsageError(fmt::format(
        "{}\nExpected traces as OTLP JSON, Jaeger's JSON or Zipkin's.", fmt::join(others, "\n")));
  }
  for (const std::string& other : others) traces.notes.push_back("Passed over: " + other);
  return traces;
}

}  // namespace

int import_traces(Arguments arguments) {
  traces::Settings settings;
  std::filesystem::path out;
  Files paths;
  const auto add = [&paths](std::string_view path, spec::Source) { paths.emplace_back(path); };
  const spec::Command command{
      .name = "tandem import",
      .summary = "Writes a scenario from a service's traces, and says how well it matches them.",
      .options = import_options(settings, out),
      .positionals = {{"traces", "FILE|DIR", "OTLP JSON, Jaeger's JSON or Zipkin's", add, '\0',
                       true}},
      .examples =
          "tandem import traces.json --out orders.toml\n"
          "tandem import traces.json --service orders --pool 200 --db-pool 20 --sampled 10%"};
  if (!spec::parse_command_line(command, arguments)) return spec::exit_status::done;
  if (paths.empty())
    throw spec::UsageError("name a file or a folder of traces; see `tandem import --help`");

  const traces::Imported imported =
      traces::import_scenario(read_exports(files_among(paths), out), settings);
  std::ofstream file;
  if (!out.empty()) file.open(out);
  std::ostream& stream = out.empty() ? std::cout : file;
  if (!(stream << imported.scenario << std::flush)) {
    refuse_file("write", out.empty() ? "the scenario" : out.string());
  }
  fmt::print(stderr, "{}", imported.summary);
  if (!out.empty()) {
    fmt::print(stderr, "Wrote {}. Check what it marks as a guess, then give it to `tandem run`.\n",
               out.string());
  }
  return spec::exit_status::done;
}

}  // namespace tandem::commands
