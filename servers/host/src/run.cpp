#include "tandem/host/run.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sysexits.h>

#include <csignal>

#include "spring.hpp"
#include "tandem/app/backend.hpp"
#include "tandem/app/cpu_burner.hpp"
#include "tandem/backends/registry.hpp"
#include "tandem/blocking/routes.hpp"
#include "tandem/blocking/servers.hpp"
#include "tandem/fibers/server.hpp"
#include "tandem/net/limits.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/offload/server.hpp"
#include "tandem/process/installation.hpp"
#include "tandem/process/streams.hpp"
#include "tandem/reactive/routes.hpp"
#include "tandem/reactive/server.hpp"
#include "tandem/spec/backend.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/scenario_file.hpp"
#include "thread_limits.hpp"

namespace tandem::host {
namespace {

using spec::Model;

/// None after `--help` or `--version`.
std::optional<spec::ServerSpec> read_settings(const std::vector<std::string>& arguments) {
  const auto& backends = backends::registered<spec::BackendRegistry>();
  spec::ServerSpec settings = backends.default_server();
  std::string scenario;
  spec::Command command{
      .name = "tandem-server",
      .summary = "Serves the built-in routes, and a scenario's, with one way of waiting.",
      .options = spec::server_options(settings, backends),
      .examples =
          "tandem-server --model blocking --pool 50\n"
          "tandem-server --model reactive --port 0 --scenario checkout.toml --trace"};
  command.options.push_back({"scenario", "FILE",
                             "Serve this file's routes, with its [server] table as defaults",
                             spec::set_text(scenario)});
  if (!spec::parse_command_line(command, arguments)) return std::nullopt;
  if (!scenario.empty()) {
    settings.jvm_options.clear();  // They are read again, after the file's.
    spec::read_server_scenario(scenario, backends, settings);
    spec::parse_command_line(command, arguments);  // Flags win over the file.
  }
  if (!settings.model) throw spec::UsageError("--model is needed (see tandem-server --help)");
  return settings;
}

void become_twin(char** argv) {
  constexpr std::string_view suffix = "-uring";
  std::string twin = process::own_program();
  if (!loop::uses_io_uring()) {
    twin += suffix;
  } else if (twin.ends_with(suffix)) {
    twin.resize(twin.size() - suffix.size());
  } else {
    throw spec::UsageError("this program serves only reactive-uring");
  }
  ::execv(twin.c_str(), argv);
  throw std::system_error(errno, std::generic_category(), "cannot run " + twin);
}

/// Call before any thread starts, since threads inherit all of it.
sigset_t prepare_process() {
  net::raise_open_file_limit();
  net::keep_freed_memory();
  // A sleeping thread may wake 50 us late by default, where a loop's timer is exact.
  ::prctl(PR_SET_TIMERSLACK, 1);
  // At the default 8 MiB, ten thousand threads would reserve 80 GB.
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, std::size_t{1} << 20);
  ::pthread_setattr_default_np(&attributes);
  ::pthread_attr_destroy(&attributes);

  std::signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

template <class Router>
Router extended(Router router, const std::function<void(Router&)>& add_own) {
  if (add_own) add_own(router);
  return router;
}

std::unique_ptr<app::Server> start_model(app::Application& app, app::Listener& listener,
                                         const UserCode& own) {
  const app::BackendContext context{
      app, "http://" + net::local_address(listener.descriptor()).to_string(), own.messaging,
      backends::registered<app::BackendRegistry>()};
  const auto handlers = [&] {
    return extended(blocking::make_router(app, app::start_backends<blocking::Extensions>(context)),
                    own.blocking);
  };
  const auto pipelines = [&] {
    return extended(reactive::make_router(app, app::start_backends<reactive::Extensions>(context)),
                    own.reactive);
  };
  switch (*app.spec().model) {
    case Model::blocking:
      return blocking::serve_on_pool(app, listener, handlers());
    case Model::threads:
      return blocking::serve_on_threads(app, listener, handlers());
    case Model::offload:
      return offload::serve_on_loops_and_pool(app, listener, handlers());
    case Model::fibers:
      return fibers::serve_on_fibers(app, listener, handlers());
    case Model::reactive:
    case Model::reactive_uring:
      return reactive::serve_on_loops(app, listener, pipelines());
    case Model::spring_mvc:
    case Model::spring_virtual:
    case Model::spring_webflux:
      throw spec::UsageError("a Spring model cannot run this program's C++ handlers");
  }
  throw std::logic_error("no such model");
}

void print_line(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

/// Answers SIGUSR1 meanwhile. True if told to stop within `patience`.
bool await_stop(const sigset_t& signals, const app::Application& app, const timespec* patience) {
  const int signal = ::sigtimedwait(&signals, nullptr, patience);
  if (signal == SIGUSR1) print_line("stats " + app.stats_json());
  return signal == SIGTERM || signal == SIGINT;
}

/// False if connections are left at the timeout, or at a second signal.
bool drain(app::Application& app, app::Server& server, const sigset_t& signals) {
  constexpr timespec tick{.tv_nsec = 5'000'000};
  const app::TimePoint deadline = app::Clock::now() + app.spec().drain_timeout;
  do {
    server.close_idle();
    if (await_stop(signals, app, &tick)) return false;
  } while (app.is_serving() && app::Clock::now() < deadline);
  return !app.is_serving();
}

void serve(spec::ServerSpec settings, const UserCode& own) {
  const sigset_t signals = prepare_process();
  app::Application app(std::move(settings));
  app::Listener listener(app.spec());
  const std::unique_ptr<app::Server> server = start_model(app, listener, own);
  print_line((app.spec().cert.empty() ? "listening on http://" : "listening on https://") +
             net::local_address(listener.descriptor()).to_string());

  while (!await_stop(signals, app, nullptr)) {
  }
  app.draining = true;
  listener.stop();
  if (!drain(app, *server, signals)) {
    fmt::print(stderr, "tandem-server: cut off {} busy connections and {} streams\n",
               app.connections.load(), app.streams.load());
    std::_Exit(spec::exit_status::done);  // Their threads cannot be joined.
  }
}

int fail(int status, std::string_view cause) {
  fmt::print(stderr, "tandem-server: {}\n", cause);
  return status;
}

}  // namespace

int run(int argc, char** argv, const UserCode& own) {
  process::open_standard_streams();
  try {
    if (std::optional<spec::ServerSpec> settings = read_settings({argv + 1, argv + argc})) {
      if (traits_of(*settings->model).is_spring && !own.blocking && !own.reactive) {
        become_spring(std::move(*settings));
      }
      if ((settings->model == Model::reactive_uring) != loop::uses_io_uring()) become_twin(argv);
      serve(std::move(*settings), own);
    }
    return spec::exit_status::done;
  } catch (const loop::Unavailable& error) {
    return fail(EX_UNAVAILABLE, error.what());
  } catch (const SpringUnavailable& error) {
    return fail(EX_UNAVAILABLE, error.what());
  } catch (const app::CoarseClock& error) {
    return fail(EX_UNAVAILABLE, error.what());
  } catch (const std::system_error& error) {
    // What std::thread throws. Nothing else that starts a server fails with it.
    if (error.code() != std::errc::resource_unavailable_try_again) {
      return fail(spec::exit_status::cannot_start, error.what());
    }
    return fail(EX_UNAVAILABLE, "cannot start a thread, since a limit on threads is reached: " +
                                    describe_thread_limits());
  } catch (const std::exception& error) {
    return fail(spec::exit_status::cannot_start, error.what());
  }
}

}  // namespace tandem::host
