#include "builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "routes.hpp"
#include "url.hpp"

namespace tandem::replay {
namespace {

void tally(std::vector<Tally>& tallies, std::uint64_t number, std::string_view reason) {
  const auto found = std::ranges::find(tallies, reason, &Tally::reason);
  if (found == tallies.end()) {
    tallies.push_back({std::string(reason), 1, number});
  } else {
    ++found->count;
  }
}

bool is_safe(std::string_view method) {
  return method == "GET" || method == "HEAD" || method == "OPTIONS" || method == "TRACE";
}

/// nginx logs 444 and 499 where the connection ended without a reply.
bool is_reply(std::int64_t status) {
  return status >= 200 && status <= 599 && status != 444 && status != 499;
}

/// A log that counts in seconds would otherwise be sent as one burst a second.
void spread_over_seconds(std::vector<Request>& requests) {
  constexpr std::chrono::nanoseconds second = std::chrono::seconds(1);
  const auto is_whole = [&](const Request& request) { return (request.at % second).count() == 0; };
  if (!std::ranges::all_of(requests, is_whole)) return;
  for (auto begin = requests.begin(); begin != requests.end();) {
    const auto end = std::find_if(begin, requests.end(),
                                  [&](const Request& request) { return request.at != begin->at; });
    for (auto each = begin; each != end; ++each)
      each->at += second * (each - begin) / (end - begin);
    begin = end;
  }
}

}  // namespace

bool is_method(std::string_view text) {
  return text.size() >= 3 && text.size() <= 20 &&
         std::ranges::all_of(text, [](char c) { return (c >= 'A' && c <= 'Z') || c == '-'; });
}

void Builder::add(const Logged& logged) {
  Request* request = admit(logged);
  if (request == nullptr) return;
  auto known = bare_messages_.find(logged.method);
  if (known == bare_messages_.end()) {
    known = bare_messages_.emplace(logged.method, recording_.messages.size()).first;
    recording_.messages.push_back({.method = known->first});
  }
  request->message = known->second;
  if (logged.method == "POST" || logged.method == "PUT" || logged.method == "PATCH") {
    note_altered(logged.number, without_body);
  }
}

bool Builder::add(const Logged& logged, Message message) {
  Request* request = admit(logged);
  if (request == nullptr) return false;
  request->message = static_cast<std::uint32_t>(recording_.messages.size());
  recording_.messages.push_back(std::move(message));
  return true;
}

Request* Builder::admit(const Logged& logged) {
  const auto skipped = [&](std::string_view reason) {
    skip(logged.number, reason);
    return nullptr;
  };
  if (!is_method(logged.method)) return skipped("not an HTTP request");
  if (logged.method == "CONNECT" || logged.status == 101) return skipped("a tunnel or a WebSocket");
  const auto url = split_url(logged.url);
  if (!url) return skipped("not for a path or an http URL");
  if (writes_ == Writes::skip && !is_safe(logged.method)) {
    return skipped("a write, which --replay-writes would send");
  }
  std::string& targets = recording_.targets;
  const std::size_t begin = targets.size();
  append_target(targets, url->target);
  if (targets.size() > UINT32_MAX) throw Refusal("has over 4 GiB of paths; replay a part of it");
  return &recording_.requests.emplace_back(
      Request{.at = logged.time,
              .target_begin = static_cast<std::uint32_t>(begin),
              .target_size = static_cast<std::uint32_t>(targets.size() - begin),
              .status = static_cast<std::uint16_t>(is_reply(logged.status) ? logged.status : 0)});
}

void Builder::skip(std::uint64_t number, std::string_view reason) {
  tally(recording_.skipped, number, reason);
}

void Builder::note_altered(std::uint64_t number, std::string_view reason) {
  tally(recording_.altered, number, reason);
}

Recording Builder::finish() && {
  std::vector<Request>& requests = recording_.requests;
  if (requests.empty()) {
    std::string message = "has no request to replay";
    for (const Tally& each : recording_.skipped) {
      message += fmt::format("; {} skipped as {}", each.count, each.reason);
    }
    throw Refusal(message);
  }
  assign_routes(recording_);
  if (!std::ranges::is_sorted(requests, {}, &Request::at)) {
    std::ranges::stable_sort(requests, {}, &Request::at);
  }
  if (recording_.timed()) spread_over_seconds(requests);
  const auto start = requests.front().at;
  for (Request& request : requests) request.at -= start;
  return std::move(recording_);
}

}  // namespace tandem::replay
