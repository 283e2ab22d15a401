#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tandem/app/predicate.hpp"
#include "tandem/app/reply.hpp"
#include "tandem/spec/service.hpp"

namespace tandem::app {

/// The decisions of the authorisation filter. Each side adds the wait for the user lookup.
class Authoriser {
 public:
  /// `rules` must outlive it.
  explicit Authoriser(const spec::Authorisation& rules);

  /// Null for a path that is open to all.
  const spec::Authorisation::Rule* rule_for(const Request& request) const;

  /// Whether there is a user to look up.
  static bool has_credentials(const Request& request);

  /// 401 or 403, or none after setting `request.user`.
  std::optional<Reply> refusal(const spec::Authorisation::Rule& rule, Request& request) const;

 private:
  const spec::Authorisation& rules_;
  std::vector<Predicate> paths_;
  std::vector<std::string> tokens_;
};

}  // namespace tandem::app
