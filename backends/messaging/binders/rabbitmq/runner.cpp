#include <fmt/format.h>
#include <sys/socket.h>

#include <thread>
#include <utility>

#include "names.hpp"
#include "tandem/messaging/rabbitmq.hpp"
#include "tandem/net/socket.hpp"
#include "tandem/runner/backend.hpp"
#include "tandem/runner/interrupt.hpp"
#include "tandem/runner/private_home.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::runner {
namespace {

namespace rabbitmq = messaging::rabbitmq;

/// Debian's command on PATH is a wrapper that would use the system's own folders.
std::optional<std::filesystem::path> find_rabbitmq() {
  const std::filesystem::path debian = "/usr/lib/rabbitmq/bin/rabbitmq-server";
  if (!process::find_program("erl")) return std::nullopt;
  return exists(debian) ? debian : process::find_program("rabbitmq-server");
}

std::filesystem::path require_rabbitmq() {
  if (const auto program = find_rabbitmq()) return *program;
  throw TrialEnded(Status::skipped,
                   "RabbitMQ is not installed; run: sudo apt-get install rabbitmq-server");
}

/// The broker takes seconds to open its ports, in which a port that is merely free may be taken. A
/// socket that is bound and never listens keeps it from others, but not from the broker.
std::uint16_t hold_port(std::vector<net::Descriptor>& holders) {
  const net::Address any_port = net::resolve("127.0.0.1", 0).front();
  const int socket = holders.emplace_back(net::open_socket(any_port.family())).get();
  const int on = 1;
  net::checked(::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), "SO_REUSEADDR");
  net::checked(::bind(socket, any_port.get(), any_port.size), "cannot find a port for RabbitMQ");
  return net::local_address(socket).port();
}

/// A broker of its own, down to the port mapper and the Erlang cookie, on loopback alone.
class PrivateRabbitmq {
 public:
  PrivateRabbitmq(const std::vector<int>& cpus, const Log& log) : redactor_(log.redactor) {
    redactor_.add(password_);
    write_settings();
    child_.emplace(home_.launch(command_for(), cpus));
    output_.emplace(*child_, Log{log.file, log.heading, redactor_}, std::nullopt);
    await_start();
  }
  PrivateRabbitmq(const PrivateRabbitmq&) = delete;
  PrivateRabbitmq& operator=(const PrivateRabbitmq&) = delete;
  ~PrivateRabbitmq() { child_->stop({}); }

  std::string url() const { return fmt::format("amqp://tandem:{}@127.0.0.1:{}", password_, port_); }
  std::string variable() const { return fmt::format("{}={}", rabbitmq::url_variable, url()); }
  pid_t keeper() const { return child_->keeper(); }

  void require_alive() {
    if (const auto exit = child_->wait({})) {
      throw std::runtime_error("RabbitMQ " + exit->describe() + output_->tail());
    }
  }

 private:
  void write_settings() const {
    home_.write("rabbitmq.conf", fmt::format("listeners.tcp.default = 127.0.0.1:{}\n"
                                             "default_user = tandem\n"
                                             "default_pass = {}\n"
                                             "log.console.level = warning\n",
                                             port_, password_));
    home_.write("enabled_plugins", "[].\n");
    permissions(home_.write(".erlang.cookie", random_token()), std::filesystem::perms::owner_read);
  }

  /// `env -i` keeps out the user's own RABBITMQ_ and ERL_ settings. None of these is a secret.
  std::vector<std::string> command_for() {
    const std::string home = home_.path();
    return {"env",
            "-i",
            "PATH=/usr/bin:/bin:" + process::find_program("erl")->parent_path().string(),
            "HOME=" + home,
            "LANG=C.UTF-8",
            "ERL_EPMD_ADDRESS=127.0.0.1",
            fmt::format("ERL_EPMD_PORT={}", hold_port(ports_)),
            "ERL_FLAGS=-kernel inet_dist_use_interface {127,0,0,1}",
            fmt::format("RABBITMQ_DIST_PORT={}", hold_port(ports_)),
            "RABBITMQ_NODENAME=tandem@localhost",
            "RABBITMQ_SCHEDULER_BIND_TYPE=u",
            "RABBITMQ_LOGS=-",
            "RABBITMQ_LOG_BASE=" + home,
            "RABBITMQ_MNESIA_BASE=" + home + "/data",
            "RABBITMQ_CONF_ENV_FILE=" + home + "/rabbitmq-env.conf",
            "RABBITMQ_CONFIG_FILE=" + home + "/rabbitmq.conf",
            "RABBITMQ_CONFIG_FILES=" + home + "/conf.d",
            "RABBITMQ_ADVANCED_CONFIG_FILE=" + home + "/advanced.config",
            "RABBITMQ_ENABLED_PLUGINS_FILE=" + home + "/enabled_plugins",
            program_};
  }

  /// The broker opens its port as the last step of starting.
  void await_start() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    while (!is_listened_on("127.0.0.1", port_)) {
      if (catch_interruptions()) throw Interrupted();
      require_alive();
      if (std::chrono::steady_clock::now() > deadline) {
        throw std::runtime_error("RabbitMQ did not start in two minutes" + output_->tail());
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }

  std::filesystem::path program_ = require_rabbitmq();
  PrivateHome home_{"rabbitmq"};
  spec::Redactor redactor_;
  std::string password_ = random_token();
  std::vector<net::Descriptor> ports_;
  std::uint16_t port_ = hold_port(ports_);
  std::optional<process::Child> child_;
  std::optional<ProcessOutput> output_;
};

class RabbitmqBackend final : public Backend {
 public:
  std::optional<ServerSetup> prepare(const TrialContext& trial) override {
    const spec::ServerSpec& server = trial.arm.server;
    if (server.binder != rabbitmq::binder_name || !spec::uses_messaging(server.service)) {
      return std::nullopt;
    }
    const auto named = spec::variable_if_set(rabbitmq::url_variable);
    if (TANDEM_HAS_RABBITMQ == 0) {
      throw TrialEnded(Status::skipped,
                       fmt::format("this build has no RabbitMQ binder; run: sudo apt-get install "
                                   "librabbitmq-dev{} && scripts/build",
                                   named || find_rabbitmq() ? "" : " rabbitmq-server"));
    }
    if (!named && !instance_) instance_.emplace(trial.cpus, trial.log_for("rabbitmq"));
    url_ = instance_ ? instance_->url() : *named;
    std::vector variables{fmt::format("{}={:.12}", rabbitmq::trial_variable, random_token())};
    if (instance_) {
      instance_->require_alive();
      variables.push_back(instance_->variable());
    }
    watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
    return {
        {.environment = variables, .grace = std::chrono::seconds(15)}};  // To delete its queues.
  }

  std::optional<std::string> finish() override {
    watcher_ = {};
    const std::optional<std::string> alarm = std::exchange(alarm_, std::nullopt);
    if (!alarm) return std::nullopt;
    return fmt::format(
        "RabbitMQ raised a resource alarm ({}) and blocked its publishers; {}, or lower the rate "
        "or the size of the messages",
        *alarm,
        instance_ ? "free some memory, or disk space in TMPDIR"
                  : "free memory or disk space there (see vm_memory_high_watermark and "
                    "disk_free_limit)");
  }

  std::optional<pid_t> keeper() const override {
    return instance_ ? std::optional(instance_->keeper()) : std::nullopt;
  }

 private:
  void watch(const std::stop_token& stop) {
    try {
      alarm_ = messaging::watch_for_alarm(url_, stop);
    } catch (const std::exception&) {
      return;  // A broker that is away or refuses the login is named by the server.
    }
  }

  std::optional<PrivateRabbitmq> instance_;
  std::string url_;
  std::optional<std::string> alarm_;
  std::jthread watcher_;
};

int keep_broker(std::span<const std::string> arguments) {
  const spec::Command command{
      .name = "tandem broker",
      .summary = "Starts a private RabbitMQ on loopback, prints its URL, and removes it at Ctrl-C.",
      .examples = "tandem broker"};
  if (!spec::parse_command_line(command, arguments)) return spec::exit_status::done;
  const std::atomic<bool>& interrupted = catch_interruptions();
  const spec::Redactor redactor;
  try {
    PrivateRabbitmq broker({}, {.redactor = redactor});
    fmt::print("export {}\n", broker.variable());
    std::fflush(stdout);
    fmt::print(stderr, "Paste that line into another shell. Ctrl-C removes this broker.\n");
    for (; !interrupted; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
      broker.require_alive();
    }
  } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): that is its usual end.
  }
  return spec::exit_status::done;
}

}  // namespace

void add_rabbitmq(BackendRegistry& registry) {
  registry.factories.emplace_back([] { return std::make_unique<RabbitmqBackend>(); });
  registry.commands.push_back(
      {"broker", "Keep a private RabbitMQ, to try things by hand", keep_broker});
}

}  // namespace tandem::runner
