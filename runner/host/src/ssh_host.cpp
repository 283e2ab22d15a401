#include "ssh_host.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <random>
#include <sstream>

#include "session_script.hpp"

namespace tandem::runner {
namespace {

using process::Precision;

process::Launch ssh_launch(const spec::Hosts& hosts, const spec::Host& host) {
  // No prompt can be answered, and a master connection would end with the first trial.
  process::Launch launch{.arguments = {"ssh", "-T", "-oBatchMode=yes", "-oControlMaster=no",
                                       "-oConnectTimeout=15", "-oServerAliveInterval=5"},
                         .takes_input = true};
  if (!hosts.ssh_config.empty()) launch.arguments.push_back("-F" + hosts.ssh_config);
  launch.arguments.insert(launch.arguments.end(), {"--", host.ssh, "sh"});
  return launch;
}

}  // namespace

std::string shell_word(std::string_view text) {
  return '\'' + boost::replace_all_copy(std::string(text), "'", R"('\'')") + '\'';
}

SshHost::SshHost(const spec::Hosts& hosts, const spec::Host& host, const Log& log)
    : host_{presentable(host.ssh, log.redactor)},
      server_program_(hosts.programs.empty()
                          ? runner::server_program()
                          : hosts.programs / runner::server_program().filename()),
      working_folder_(hosts.folder.empty() ? "." : hosts.folder),
      mark_(fmt::format("tandem-{:08x}", std::random_device()())),
      ssh_(ssh_launch(hosts, host)),
      output_(ssh_, log, std::nullopt, [this](std::string& line) { return take_answer(line); }) {
  std::istringstream hello(
      ask(fmt::format("mark={}\n{}", mark_, session_script), "hello").value_or(""));
  hello >> address_ >> port_ >> host_.cpus >> ticks_per_second_ >> std::ws;
  if (!std::getline(hello, private_folder_)) {
    const std::string said = boost::replace_all_copy(output_.tail(), "\n", " ");
    throw TrialEnded(Status::spoiled, fmt::format("ssh got no shell on {}:{}", host_.name, said));
  }
  if (!host.address.empty()) address_ = host.address;
  heartbeat_ = std::jthread([this](const std::stop_token& stop) { keep_in_touch(stop); });
}

// The next trial must not start while this one's server is still there.
SshHost::~SshHost() {
  heartbeat_ = {};
  stop_looking();
  ssh_.close_input();
  if (!is_lost()) ssh_.wait(std::chrono::seconds(20));
}

bool SshHost::can_run_server() {
  return ask(fmt::format("{} --version >/dev/null </dev/null; say ran $?",
                         shell_word(server_program_.string())),
             "ran") == "0";
}

std::string SshHost::copy(const std::filesystem::path& text_file) {
  std::ostringstream text;
  text << std::ifstream(text_file).rdbuf();
  std::string path = private_folder_ + '/' + text_file.filename().string();
  send(fmt::format("printf %s {} >{}", shell_word(text.str()), shell_word(path)));
  return path;
}

std::string SshHost::pass_unnamed(std::string_view text) {
  send(fmt::format("exec 7>{0} && rm {0} && printf %s {1} >&7",
                   shell_word(private_folder_ + "/unnamed"), shell_word(text)));
  return "/proc/self/fd/7";
}

std::string SshHost::generate(const std::vector<spec::GeneratedFile>& files,
                              std::optional<TemporaryFolder>&) {
  std::string folder = private_folder_ + "/files";
  std::string command = "mkdir " + shell_word(folder);
  for (const auto& [name, size] : files) {
    command += fmt::format(" && yes abcdefghijklmnopqrstuvwxyz | tr -d '\\n' | head -c {} >{}",
                           size, shell_word(fmt::format("{}/{}", folder, name)));
  }
  // In the background, so that the shell goes on hearing the heartbeat.
  if (ask(fmt::format("({}; say made $?) </dev/null &", command), "made",
          std::chrono::minutes(5)) != "0") {
    throw TrialEnded(Status::spoiled,
                     fmt::format("its files cannot be made on {}{}", host_.name, output_.tail()));
  }
  return folder;
}

void SshHost::start(const process::Launch& launch, const std::optional<std::string>& prefix,
                    std::chrono::seconds grace) {
  if (prefix) output_.expect(*prefix);
  std::string body;
  if (!launch.directory.empty())
    body = fmt::format("cd -- {} || exit\n", shell_word(working_folder_));
  for (const std::string& variable : launch.environment) {
    body += fmt::format("export {}\n", shell_word(variable));
  }
  body += "exec setsid";
  for (const std::string& argument : launch.arguments) body += ' ' + shell_word(argument);
  send(fmt::format("program() {{\n{}\n}}\ngrace={}\nstart", body, grace.count() * 10));
}

std::optional<std::string> SshHost::ending(process::Duration patience) {
  const std::optional<std::string> status = await("ended", patience);
  if (!status) return is_lost() ? std::optional("was lost with its connection") : std::nullopt;
  const int number = std::stoi(*status);  // A shell adds 128 to a signal.
  return (number > 128 ? process::Exit{0, number - 128} : process::Exit{number, 0}).describe();
}

void SshHost::open_window(process::Meter::Switches) {
  ask("open_window", "opened");
  const std::scoped_lock lock(sending_);
  looking_ = true;
  ssh_.write("read_memory counters\n");
}

void SshHost::stop_looking() {
  const std::scoped_lock lock(sending_);
  looking_ = false;
}

std::optional<process::Usage> SshHost::close_window() {
  stop_looking();
  if (!ask("close_window", "closed")) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  return meter_.value().usage();
}

void SshHost::send(const std::string& command) {
  const std::scoped_lock lock(sending_);
  ssh_.write(command + '\n');
}

std::optional<std::string> SshHost::ask(const std::string& command, const std::string& word,
                                        process::Duration patience) {
  if (stalled_) return std::nullopt;
  send(command);
  std::optional<std::string> answer = await(word, patience);
  stalled_ = !answer;
  const std::scoped_lock lock(mutex_);
  answers_.erase(word);
  return answer;
}

std::optional<std::string> SshHost::await(const std::string& word, process::Duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  std::unique_lock lock(mutex_);
  while (!answers_.contains(word)) {
    const auto now = std::chrono::steady_clock::now();
    if (now >= deadline || is_lost()) return std::nullopt;
    answered_.wait_until(lock, std::min(deadline, now + std::chrono::milliseconds(50)));
  }
  return answers_[word];
}

// An answer may follow a line that the program has not finished.
bool SshHost::take_answer(std::string& line) {
  const std::size_t start = line.find(mark_ + ' ');
  if (start == std::string::npos) return false;
  std::istringstream fields(line.substr(start + mark_.size()));
  std::string word;
  std::string text;
  std::getline(fields >> word >> std::ws, text);
  line.erase(start);

  const std::scoped_lock lock(mutex_);
  if (word == "opening") meter_.emplace(ticks_per_second_, text);
  if (meter_ && word == "clocks") meter_->add_clocks(text);
  if (meter_ && word == "field") meter_->add_memory_line(text);
  if (meter_ && word == "memory" &&
      meter_->end_memory_reading(text == "exact" ? Precision::exact : Precision::counters)) {
    const std::scoped_lock sending(sending_);
    if (looking_) ssh_.write("read_memory exact\n");
  }
  answers_[word] = text;
  answered_.notify_all();
  return line.empty();
}

void SshHost::keep_in_touch(const std::stop_token& stop) {
  std::condition_variable_any pause;
  std::unique_lock lock(sending_);
  const auto stopped = [&stop] { return stop.stop_requested(); };
  while (!pause.wait_for(lock, stop, std::chrono::seconds(1), stopped)) {
    ssh_.write(looking_ ? "beat; look\n" : "beat\n");
  }
}

}  // namespace tandem::runner
