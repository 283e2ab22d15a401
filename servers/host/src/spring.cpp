#include "spring.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>

#include <algorithm>

#include "java.hpp"
#include "spring_settings.hpp"
#include "tandem/app/application.hpp"
#include "tandem/net/limits.hpp"
#include "tandem/net/memory_file.hpp"
#include "tandem/process/installation.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::host {
namespace {

void refuse_what_spring_lacks(const spec::ServerSpec& server) {
  const spec::ServerSpec usual;
  const spec::ModelTraits model = traits_of(*server.model);
  const bool is_reactive = !model.handlers_block;
  const std::pair<bool, std::string_view> lacking[] = {
      {uses_messaging(server.service), "messaging: a send step or a binding"},
      {server.shed, "--shed"},
      {model.has_pool && server.queue, "--queue"},
      {server.database_pipeline, "--database-pipeline"},
      {is_reactive && server.repository != usual.repository, "--repository"},
      {is_reactive && server.io_timeout != usual.io_timeout, "--io-timeout"},
      {server.file_mode != usual.file_mode, "--file-mode"},
      {server.max_body != usual.max_body, "--max-body"},
      {!server.upstream_cacert.empty(), "--backend-cacert"},
      {server.upstream_insecure, "--backend-insecure"}};
  for (const auto& [is_asked, what] : lacking) {
    if (is_asked) throw spec::UsageError(fmt::format("{} does not support {}", model.name, what));
  }
}

Java java_for(spec::Model model) {
  const int least =
      model == spec::Model::spring_virtual ? java_for_virtual_threads : java_for_spring;
  const std::optional<Java> java = find_java();
  if (java && java->version >= least) return *java;
  throw SpringUnavailable(fmt::format(
      "{} needs Java {} or later, and found {}; set {} to one, or run: sudo apt-get install "
      "openjdk-{}-jre-headless",
      name_of(model), least, java ? std::to_string(java->version) : "none", java_variable, least));
}

/// The same heap and collector for every model, unless the user's own options choose them.
std::vector<std::string> default_jvm_options(const spec::ServerSpec& server) {
  const auto has_own = [&](auto chooses) {
    return std::ranges::any_of(server.jvm_options, chooses);
  };
  std::vector<std::string> options;
  if (!has_own([](std::string_view option) {
        return option.starts_with("-Xms") || option.starts_with("-Xmx") ||
               (option.starts_with("-XX:") &&
                (option.find("HeapSize=") != option.npos || option.find("RAM") != option.npos));
      })) {
    options = {"-Xms1g", "-Xmx1g"};
  }
  if (!has_own([](std::string_view option) {
        return option.starts_with("-XX:+Use") && option.ends_with("GC");
      })) {
    options.emplace_back("-XX:+UseG1GC");
  }
  // Standard output is for the lines that the runner reads.
  options.insert(options.end(), {"-XX:+DisplayVMOutputToStderr", "-Xlog:disable",
                                 "-Xlog:all=warning:stderr", "--enable-native-access=ALL-UNNAMED"});
  for (const char* property : {"reactor.netty.ioWorkerCount", "reactor.schedulers.defaultPoolSize",
                               "jdk.virtualThreadScheduler.parallelism"}) {
    options.push_back(fmt::format("-D{}={}", property, server.loops.value()));
  }
  return options;
}

/// Of a file that is on no disk, and stays open in the program that this process becomes.
int inherited_file(std::string_view bytes) {
  return net::checked(::open(net::MemoryFile(bytes).path().c_str(), O_RDONLY), "open");
}

}  // namespace

void become_spring(spec::ServerSpec settings) {
  refuse_what_spring_lacks(settings);
  const app::Application app(std::move(settings));
  const spec::ServerSpec& server = app.spec();
  const std::filesystem::path jar = process::spring_jar();
  if (!exists(jar)) {
    throw SpringUnavailable("the Spring models are not built; run: scripts/build-spring");
  }
  std::vector<std::string> words = default_jvm_options(server);
  words.insert(words.begin(), java_for(*server.model).program);
  // Both the settings and the user's options may hold secrets, so neither is an argument.
  net::checked(::dup2(inherited_file(spring_settings(app)), STDIN_FILENO), "dup2");
  words.push_back(
      fmt::format("@/proc/self/fd/{}", inherited_file(argument_file(server.jvm_options))));
  words.insert(words.end(), {"-jar", jar});

  net::raise_open_file_limit();
  ::prctl(PR_SET_TIMERSLACK, 1);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  ::execv(arguments[0], arguments.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + words[0]);
}

}  // namespace tandem::host
