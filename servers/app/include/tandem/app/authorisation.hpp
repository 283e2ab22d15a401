#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tandem/app/application.hpp"
#include "tandem/app/predicate.hpp"
#include "tandem/app/reply.hpp"

namespace tandem::app {

/// The decisions of the authorisation filter. Each side adds the wait for the user lookup.
class Authoriser {
 public:
  explicit Authoriser(Application& app);

  /// Null for a path that is open to all.
  const spec::Authorisation::Rule* rule_for(const Request& request) const;

  /// How long finding the user takes: no time if the request names none.
  Duration lookup_time(const Request& request) const;

  /// 401 or 403, or none after setting `request.user`.
  std::optional<Reply> refusal(const spec::Authorisation::Rule& rule, Request& request) const;

 private:
  Application& app_;
  const spec::Authorisation& rules_ = app_.spec().service.authorisation;
  std::vector<Predicate> paths_;
  std::vector<std::string> tokens_;
};

}  // namespace tandem::app
