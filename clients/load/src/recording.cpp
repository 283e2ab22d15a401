#include "recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "request_mix.hpp"
#include "schedule.hpp"
#include "tandem/load/run.hpp"
#include "tandem/replay/recording.hpp"
#include "tandem/spec/error.hpp"

namespace tandem::load {

spec::LoadSpec with_recording(spec::LoadSpec spec) {
  if (spec.replay.empty() || spec.recording) return spec;
  replay::Recording recording =
      replay::read(spec.replay, spec.replay_writes ? replay::Writes::keep : replay::Writes::skip);
  if (spec.requests && *spec.requests < recording.requests.size())
    recording.requests.resize(*spec.requests);
  spec.requests.reset();
  if (!recording.timed()) spec.speed = spec::LoadSpec::max_speed;
  const double length = in_seconds(recording.requests.back().at) / spec.speed;
  if (length > 30 * 24 * 3600) {
    throw spec::UsageError(fmt::format("{} would take {:.0f} days at this speed: raise --speed",
                                       spec.replay, length / 24 / 3600));
  }
  spec.recording = std::make_shared<const replay::Recording>(std::move(recording));
  spec::validate(spec);
  return spec;
}

spec::LoadSpec rehearsal_of(spec::LoadSpec spec) {
  constexpr std::size_t most_routes = 200;
  constexpr double least_rate = 20;
  const replay::Recording& recording = *spec.recording;
  std::vector<const replay::Request*> reads;
  for (const replay::Request& request : recording.requests) {
    if (recording.messages[request.message].method == "GET") reads.push_back(&request);
  }
  const std::string prefix = path_prefix_of(net::parse_url(spec.url));
  const std::size_t routes = std::min(reads.size(), most_routes);
  spec.mix.clear();
  for (std::size_t i = 0; i < routes; ++i) {
    const replay::Request& request = *reads[i * reads.size() / routes];
    spec::RequestSpec& route = spec.mix.emplace_back();
    route.name = recording.routes[request.route];
    route.path =
        boost::replace_all_copy(prefix + std::string(recording.target(request)), "{", "%7B");
    route.expect_status = {{200, 499}};
    for (const spec::Header& header : recording.messages[request.message].headers) {
      const auto is_same = [&header](const spec::Header& own) {
        return http::equals_ignoring_case(own.name, header.name);
      };
      if (header.value.find('{') == std::string::npos &&
          std::ranges::none_of(spec.request.headers, is_same))
        route.headers.push_back(header);
    }
  }
  if (spec::is_open_load(spec)) spec.rate = std::max(mean_rate_of(spec), least_rate);
  spec.replay.clear();
  spec.recording.reset();
  spec.speed = 1;
  spec.replay_writes = false;
  return spec;
}

std::string path_prefix_of(const net::Url& url) {
  const std::string_view path = std::string_view(url.target).substr(0, url.target.find('?'));
  return escape_target(path.substr(0, path.find_last_not_of('/') + 1));
}

void note_recording(const spec::LoadSpec& spec, Result& result) {
  if (!spec.recording) return;
  const replay::Recording& recording = *spec.recording;
  const auto list = [](const std::vector<replay::Tally>& tallies) {
    std::vector<Replay::Tally> all;
    all.reserve(tallies.size());
    for (const auto& [reason, count, first] : tallies) all.push_back({reason, count, first});
    return all;
  };
  result.replay =
      Replay{recording.requests.size(), list(recording.skipped), list(recording.altered)};
}

}  // namespace tandem::load
