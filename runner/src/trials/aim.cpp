#include "aim.hpp"

#include "tandem/net/address.hpp"

namespace tandem::runner {

std::string path_below(const std::string& url, const std::string& path) {
  std::string base = net::parse_url(url).target;
  if (path.empty() || path == "/") return base;
  return base == "/" ? path : base + path;
}

spec::LoadSpec aimed_at(const std::string& url, spec::LoadSpec load) {
  load.url = url;
  for (spec::RequestSpec& request : load.mix) {
    request.name = spec::requests_of({.request = load.request, .mix = {request}}).back().name;
    request.path = path_below(url, request.path);
  }
  return load;
}

}  // namespace tandem::runner
