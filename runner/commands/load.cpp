#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/json/value.hpp>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>
#include <utility>

#include "commands.hpp"
#include "tandem/backends/registry.hpp"
#include "tandem/load/json.hpp"
#include "tandem/load/rank.hpp"
#include "tandem/load/summary.hpp"
#include "tandem/net/address.hpp"
#include "tandem/replay/recording.hpp"
#include "tandem/results/json_text.hpp"
#include "tandem/runner/interrupt.hpp"
#include "tandem/runner/output.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/redactor.hpp"
#include "tandem/spec/scenario_file.hpp"
#include "tandem/wrk/run.hpp"

namespace tandem::commands {
namespace {

struct LoadArguments {
  spec::LoadSpec spec;
  std::vector<std::pair<std::string, std::string>> typed;  ///< The load's options and their values.
  std::string scenario;
  std::string json;
  std::string hdr;
  std::string report;
  bool latency = false;
  spec::Redactor redactor;

  std::string report_json() const { return report + "/load.json"; }
  bool prints_summary() const { return json != "-" && hdr != "-"; }
};

spec::Command load_command(LoadArguments& given) {
  const auto refuse_script = [](std::string_view, spec::Source) {
    throw spec::UsageError(
        "wrk's scripts are not supported: see --method, --body, --route and --pipeline");
  };
  // They are only noted, since they must come after a scenario's.
  spec::Options options = spec::load_options(given.spec);
  for (spec::Option& option : options) {
    option.set = [&given, name = option.name](std::string_view text, spec::Source) {
      given.typed.emplace_back(name, text);
    };
  }
  options.insert(
      options.end(),
      {{"scenario", "FILE", "Take the routes, journeys, data and [load] from this file",
        spec::set_text(given.scenario)},
       {"json", "FILE", "Write the result as JSON; with -, that alone goes to standard output",
        spec::set_text(given.json)},
       {"hdr", "FILE", "Write the latency as HdrHistogram's percentile text",
        spec::set_text(given.hdr)},
       {"report", "DIR", "Also draw the run as a page, in this folder",
        spec::set_text(given.report)},
       {"latency", "", "Print more percentiles", spec::set_flag(given.latency), 'L'},
       {"script", "FILE", "Not supported", refuse_script, 's'}});
  return {"tandem load",
          "Sends HTTP requests to a URL, and accounts for every one of them.",
          std::move(options),
          {{"url", "URL", "As in http://localhost:8080/items/{random:1..1000}",
            spec::set_text(given.spec.url)}},
          "tandem load http://localhost:8080/ -c 100 -d 30s\n"
          "tandem load http://localhost:8080/ -R 5k --slo 'p99<50ms' --json result.json\n"
          "tandem load http://localhost:8080/ --slo 'p99<50ms' --find-capacity"};
}

void apply_load_options(LoadArguments& given) {
  if (!given.scenario.empty()) {
    std::vector<std::string> names;
    names.reserve(given.typed.size());
    for (const auto& [name, text] : given.typed) names.push_back(name);
    given.redactor = spec::read_load_scenario(
        given.scenario, backends::registered<spec::BackendRegistry>(), names, given.spec);
  }
  const spec::Options options = spec::load_options(given.spec);
  for (const auto& [name, text] : given.typed) {
    try {
      std::ranges::find(options, name, &spec::Option::name)->set(text, spec::Source::command_line);
    } catch (const spec::UsageError& error) {
      throw spec::UsageError(fmt::format("--{}: {}", name, error.what()));
    }
  }
}

void write_output(const std::string& path, std::string_view text,
                  std::ios::openmode mode = std::ios::trunc) {
  if (path == "-") return fmt::print("{}", text);
  if (!(std::ofstream(path, mode) << text << std::flush)) {
    throw spec::UsageError(
        fmt::format("cannot write '{}': {}", path, std::generic_category().message(errno)));
  }
}

void check_load_arguments(const LoadArguments& given) {
  const spec::LoadSpec& load = given.spec;
  if (load.url.empty())
    throw spec::UsageError("give a URL, as in `tandem load http://localhost:8080/`");
  net::parse_url(load.url);
  spec::validate(load);
  // A scenario may sweep its slow clients down to none, so this is for the command line alone.
  if (given.scenario.empty() && load.slow_clients == 0 &&
      (load.read_rate || load.send_rate ||
       std::ranges::any_of(load.mix, &spec::RequestSpec::slow))) {
    throw spec::UsageError("--read-rate, --send-rate and --slow-route need --slow-clients");
  }
  if (!given.json.empty() && given.json == given.hdr)
    throw spec::UsageError("--json and --hdr need different places");
  // Found out now rather than after the run, and without emptying an earlier result.
  for (const std::string& path : {given.json, given.hdr}) {
    if (!path.empty()) write_output(path, "", std::ios::app);
  }
  if (given.report.empty()) return;
  std::error_code found_by_writing;
  std::filesystem::create_directories(given.report, found_by_writing);
  write_output(given.report_json(), "", std::ios::app);
}

std::string load_heading(const spec::LoadSpec& load, const spec::Redactor& redactor) {
  const net::Url url = net::parse_url(load.url);
  const bool is_wrk = load.engine == spec::Engine::wrk;
  const std::size_t threads = is_wrk ? wrk::threads_of(load) : load::threads_of(load);
  const std::size_t connections = spec::connections_of(load);
  const std::optional<spec::Duration> window = spec::window_of(load);
  const std::string length =
      window ? spec::format_duration(*window)
             : fmt::format("{}-request", load.recording ? load.recording->requests.size()
                                                        : load.requests.value_or(0));
  std::string pace = is_wrk ? "closed load made by wrk" : "closed load";
  if (load.rate)
    pace = fmt::format("open load at {} {}/s", *load.rate,
                       load.journeys.empty() ? "requests" : "journeys");
  if (!load.user_stages.empty()) pace = "closed load in stages";
  if (load.recording && spec::is_open_load(load)) {
    pace = fmt::format("replaying {} at speed {}",
                       spec::format_duration(load.recording->requests.back().at), load.speed);
  }
  if (!load.stages.empty()) pace = "open load in stages";
  if (load.find_capacity) pace = "searching for the highest rate that meets " + load.slo->text();
  const std::string streams =
      fmt::format(" of HTTP/2 with {} stream{}", load.streams, load.streams == 1 ? "" : "s");
  std::string makers = fmt::format("{} thread{}", threads, threads == 1 ? "" : "s");
  if (!load.launcher.empty()) makers = "The launcher's ranks";
  return fmt::format("Running {} test @ {}{}\n  {} and {}{} connection{}{}, {}\n", length,
                     url.origin(), redactor.shown(spec::Form::target, url.target), makers,
                     spec::is_open_load(load) ? "up to " : "", connections,
                     connections == 1 ? "" : "s", load.http2 ? streams : "", pace);
}

/// The line that a terminal rewrites while the load runs.
class LiveLoadLine {
 public:
  explicit LiveLoadLine(const spec::LoadSpec& load)
      : window_(spec::window_of(load)), counts_(load.engine == spec::Engine::native) {}
  LiveLoadLine(const LiveLoadLine&) = delete;
  LiveLoadLine& operator=(const LiveLoadLine&) = delete;
  ~LiveLoadLine() { show(""); }

  void update(const load::Progress& now) {
    const double elapsed = std::chrono::duration<double>(now.elapsed).count();
    if (elapsed <= 0) return show(fmt::format("warming up, {:.1f} s to go", -elapsed));
    if (window_ && now.elapsed > *window_) return show("waiting for the last replies");
    if (!counts_) return show(fmt::format("{:.1f} s", elapsed));
    show(fmt::format("{:.1f} s  {} ok  {} errors  {:.0f} ok/s", elapsed, now.ok, now.errors,
                     static_cast<double>(now.ok) / elapsed));
  }

  void show(std::string_view text) const {
    if (on_terminal_)
      std::fprintf(stderr, "\r\x1b[K%.*s", static_cast<int>(text.size()), text.data());
  }

 private:
  std::optional<spec::Duration> window_;
  bool counts_;
  bool on_terminal_ = isatty(STDERR_FILENO) == 1;
};

load::Result make_load(const LoadArguments& given) {
  LiveLoadLine line(given.spec);
  // The heading waits for the first sign of load, so that a refusal is all that is printed.
  bool wants_heading = given.prints_summary();
  const auto print_heading = [&] {
    if (std::exchange(wants_heading, false))
      fmt::print("{}", load_heading(given.spec, given.redactor));
    std::fflush(stdout);
  };
  const load::Control control{.stop = &runner::catch_interruptions(),
                              .on_window_start = print_heading,
                              .on_progress =
                                  [&](const load::Progress& progress) {
                                    print_heading();
                                    line.update(progress);
                                  },
                              .on_capacity_step =
                                  [&line](const load::Capacity::Step& step) {
                                    line.show("");
                                    fmt::print(stderr, "{}\n", load::format_step(step));
                                  }};
  return wrk::run_on_either_engine(given.spec, control);
}

void mask_texts(load::Result& result, const spec::Redactor& redactor) {
  for (std::string& problem : result.problems) problem = redactor.prose(problem);
  result.obstacle = redactor.prose(result.obstacle);
  for (auto& [kind, failure] : result.failures) {
    failure.route = redactor.prose(failure.route);
    failure.body = redactor(failure.body);
  }
  for (load::RouteResult& route : result.routes) {
    route.name = redactor.prose(route.name);
    if (route.sample) route.sample->content_type = redactor.prose(route.sample->content_type);
  }
}

/// Neither the result nor a refusal holds a secret.
load::Result checked_load(LoadArguments& given) {
  apply_load_options(given);
  given.redactor.learn(given.spec);
  spec::name_requests(given.redactor, given.spec);
  try {
    check_load_arguments(given);
    given.spec = load::with_recording(given.spec);
    load::Result result = make_load(given);
    mask_texts(result, given.redactor);
    return result;
  } catch (const std::exception& error) {
    throw spec::UsageError(given.redactor.prose(error.what()));
  }
}

int load_exit_status(const load::Result& result) {
  if (result.interrupted) return spec::exit_status::interrupted;
  const bool missed =
      (result.slo && !result.slo->met) || (result.capacity && result.capacity->rps == 0);
  return missed || !result.valid || result.requests.ok == 0 ? spec::exit_status::failed
                                                            : spec::exit_status::done;
}

}  // namespace

int load(Arguments arguments) {
  const std::optional<load::RankPlace> place = load::rank_in_environment();
  if (place && arguments.size() == 1 && arguments[0] == load::as_rank) {
    return load::serve_as_rank(*place);
  }
  if (place && place->ranks > 1) {
    throw spec::UsageError(
        "each rank would make the whole load: run `tandem load --launcher 'mpirun ...'` instead");
  }
  LoadArguments given;
  if (!spec::parse_command_line(load_command(given), arguments)) return spec::exit_status::done;

  const load::Result result = checked_load(given);
  if (given.prints_summary()) fmt::print("{}", load::format_summary(result, given.latency));
  std::fflush(stdout);
  for (const std::string& problem : result.problems) fmt::print(stderr, "Note: {}\n", problem);
  const std::string json = results::format_json(load::to_json(result), 2) + '\n';
  if (!given.json.empty()) write_output(given.json, json);
  if (!given.hdr.empty()) write_output(given.hdr, stats::percentile_text(result.latency));
  if (!given.report.empty()) {
    write_output(given.report_json(), json);
    const std::string page =
        runner::draw_report({"--out=" + given.report, "--", given.report_json()});
    fmt::print(given.prints_summary() ? stdout : stderr, "Report: {}\n", page);
  }
  return load_exit_status(result);
}

}  // namespace tandem::commands
