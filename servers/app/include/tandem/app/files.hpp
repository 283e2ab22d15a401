#pragma once

#include <memory>
#include <string>

#include "tandem/app/reply.hpp"
#include "tandem/app/request.hpp"
#include "tandem/net/descriptor.hpp"
#include "tandem/spec/server.hpp"

namespace tandem::app {

/// Serves the regular file that the path names after its first segment. The kernel keeps the
/// lookup inside the folder, so a link that leads out of it is 404.
class FileRoute {
 public:
  /// Throws std::system_error if the folder cannot be opened.
  FileRoute(const std::string& folder, spec::FileMode mode);

  Reply operator()(const Request& request) const;

 private:
  std::shared_ptr<net::Descriptor> folder_;
  spec::FileMode mode_;
};

}  // namespace tandem::app
