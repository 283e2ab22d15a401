#include "tandem/app/authorisation.hpp"

#include <openssl/crypto.h>

#include <algorithm>

#include "tandem/net/address.hpp"

namespace tandem::app {
namespace {

constexpr std::string_view basic_scheme = "Basic ";

/// The encoded credentials, or nothing.
std::string_view basic_token(std::string_view header) {
  if (!http::equals_ignoring_case(header.substr(0, basic_scheme.size()), basic_scheme)) return {};
  return header.substr(std::min(header.find_first_not_of(' ', basic_scheme.size()), header.size()));
}

std::string_view basic_token(const Request& request) {
  return basic_token(request.header("Authorization").value_or(""));
}

/// Takes as long whichever byte differs.
bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && ::CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

Authoriser::Authoriser(Application& app) : app_(app) {
  for (const auto& rule : rules_.rules) paths_.push_back(path(rule.path));
  for (const auto& user : rules_.users) {
    tokens_.emplace_back(basic_token(net::basic_authorization(user.name + ':' + user.password)));
  }
}

const spec::Authorisation::Rule* Authoriser::rule_for(const Request& request) const {
  for (std::size_t index = 0; index < paths_.size(); ++index) {
    if (paths_[index].matches_rest(request)) return &rules_.rules[index];
  }
  return nullptr;
}

Duration Authoriser::lookup_time(const Request& request) const {
  return basic_token(request).empty() ? Duration::zero() : app_.next_random().draw(rules_.lookup);
}

std::optional<Reply> Authoriser::refusal(const spec::Authorisation::Rule& rule,
                                         Request& request) const {
  const std::string_view token = basic_token(request);
  const auto known = std::ranges::find_if(
      tokens_, [&](const std::string& candidate) { return same_secret(candidate, token); });
  if (known == tokens_.end()) {
    Reply reply = text_reply("credentials are needed\n", 401);
    reply.head.add_header("WWW-Authenticate", R"(Basic realm="tandem", charset="UTF-8")");
    return reply;
  }
  const auto& user = rules_.users[static_cast<std::size_t>(known - tokens_.begin())];
  if (!rule.role.empty() && std::ranges::find(user.roles, rule.role) == user.roles.end()) {
    return text_reply("this user lacks the role\n", 403);
  }
  request.user = user.name;
  return std::nullopt;
}

}  // namespace tandem::app
