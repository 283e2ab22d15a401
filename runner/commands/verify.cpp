#include <fmt/format.h>

#include <cstdio>
#include <set>
#include <vector>

#include "commands.hpp"
#include "tandem/spec/command_line.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/redactor.hpp"
#include "verify/checks.hpp"

namespace tandem::commands {
namespace {

using verification::Check;

spec::Option::Setter add_checks(std::set<std::string_view>& chosen) {
  return [&chosen](std::string_view name, spec::Source) {
    std::vector<std::string_view> names;
    for (const Check& check : verification::checks()) names.push_back(check.name);
    chosen.insert(names[spec::parse_choice(name, names)]);
  };
}

verification::Server reach(const std::string& url, spec::Duration timeout,
                           const tls::ClientOptions& trust) {
  if (url.empty()) throw spec::UsageError("give the server's URL, as in http://127.0.0.1:8080");
  if (timeout <= spec::Duration::zero()) throw spec::UsageError("--timeout must be more than 0s");
  verification::Server server{.url = net::parse_url(url), .timeout = timeout};
  if (server.url.target.find('?') != std::string::npos) {
    throw spec::UsageError("the URL is the base of the routes, so it cannot have a query");
  }
  server.addresses = net::resolve(server.url.host, server.url.port);
  if (server.url.secure) server.tls = tls::Context::client(trust);
  try {
    const verification::Conversation throws_if_nobody_listens(server);
  } catch (const std::system_error& error) {
    if (error.code().category() != tls::certificate_category()) throw;
    throw spec::UsageError(error.code().message() + "; see --cacert and --insecure");
  }
  return server;
}

bool passes(const Check& check, const verification::Server& server,
            const spec::Redactor& redactor) {
  try {
    verification::Conversation conversation(server);
    check.run(conversation);
    fmt::print("ok       {:11} {}\n", check.name, check.claim);
    return true;
  } catch (const std::runtime_error& error) {
    fmt::print("FAILED   {:11} {}\n{:21}{}\n", check.name, check.claim, "",
               redactor.prose(error.what()));
    return false;
  }
}

}  // namespace

int verify(Arguments arguments) {
  std::string url;
  spec::Duration timeout = std::chrono::seconds(5);
  std::set<std::string_view> skipped;
  tls::ClientOptions trust;
  const spec::Command command{
      .name = "tandem verify",
      .summary = "Checks that a server answers the built-in routes as tandem-server does.",
      .options = {{"skip", "CHECK", "Leave out this check, such as stats", add_checks(skipped),
                   '\0', true},
                  {"timeout", "DURATION", "For each reply (5s)", spec::set_duration(timeout)},
                  {"cacert", "FILE", "Trust these PEM certificates instead of the system's",
                   spec::set_text(trust.ca_file)},
                  {"insecure", "", "Check neither the certificate nor the host name",
                   spec::set_flag(trust.insecure), 'k'}},
      .positionals = {{"url", "URL", "The base of the routes", spec::set_text(url)}},
      .examples = "tandem verify http://127.0.0.1:8080 --skip stats"};
  if (!spec::parse_command_line(command, arguments)) return spec::exit_status::done;

  const verification::Server server = reach(url, timeout, trust);
  spec::Redactor redactor;
  redactor.learn(spec::Form::url, url);
  std::size_t passed = 0;
  for (const Check& check : verification::checks()) {
    if (skipped.contains(check.name)) {
      fmt::print("skipped  {:11} {}\n", check.name, check.claim);
    } else if (passes(check, server, redactor)) {
      ++passed;
    }
    std::fflush(stdout);
  }
  const std::size_t made = verification::checks().size() - skipped.size();
  fmt::print("\n{} of {} checks passed.\n", passed, made);
  return passed == made && made != 0 ? spec::exit_status::done : spec::exit_status::failed;
}

}  // namespace tandem::commands
