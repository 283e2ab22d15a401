#include "har.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "builder.hpp"
#include "har_body.hpp"
#include "har_entries.hpp"
#include "tandem/http/head.hpp"
#include "tandem/spec/reading/text.hpp"
#include "timestamp.hpp"
#include "url.hpp"

namespace tandem::replay {
namespace {

using spec::text::lower_case;

// Each list has a space before and after every name.

/// These name a host, or belong to the recorded connection. A cache's validators would match one
/// build's files and not another's, and so give the two different work.
constexpr std::string_view never_sent =
    " host origin referer alt-used forwarded x-forwarded-host x-forwarded-server ping-from ping-to "
    "connection keep-alive proxy-connection proxy-authorization upgrade http2-settings te trailer "
    "transfer-encoding content-length expect if-none-match if-modified-since if-range ";

/// Any other header may be a credential.
constexpr std::string_view descriptive =
    " accept accept-encoding accept-language cache-control content-encoding content-type dnt "
    "pragma priority range upgrade-insecure-requests user-agent x-requested-with ";

bool is_listed(std::string_view list, const std::string& name) {
  return list.find(' ' + name + ' ') != list.npos;
}

bool is_descriptive(const std::string& name) {
  return is_listed(descriptive, name) || name.starts_with("sec-fetch-") ||
         name.starts_with("sec-ch-");
}

std::string_view header_value(const HarEntry& entry, std::string_view name) {
  for (const spec::Header& header : entry.headers) {
    if (http::equals_ignoring_case(header.name, name)) return header.value;
  }
  return {};
}

std::string host_of(std::string_view url) {
  return lower_case(split_url(url).value_or(UrlParts{}).host);
}

/// The host of the page that made the request. Empty if it does not say, or if the request is for
/// a page itself: a link from elsewhere does not make that a part of the other site.
std::string page_host(const HarEntry& entry) {
  if (header_value(entry, "Sec-Fetch-Dest") == "document") return {};
  const std::string_view referer = header_value(entry, "Referer");
  return host_of(referer.empty() ? header_value(entry, "Origin") : referer);
}

/// The host whose pages made most of the requests, among those that the file has a request for.
std::string own_host(const std::vector<HarEntry>& entries) {
  std::map<std::string, std::size_t> votes;
  for (const HarEntry& entry : entries) votes[host_of(entry.url)];
  votes.erase("");
  std::string leader;
  std::size_t most = 0;
  for (const HarEntry& entry : entries) {
    auto host = votes.find(page_host(entry));
    if (host == votes.end()) host = votes.find(host_of(entry.url));
    if (host == votes.end() || ++host->second <= most) continue;
    leader = host->first;
    most = host->second;
  }
  return leader;
}

/// The last two labels of a name, or a whole address. It errs towards taking two sites for one.
std::string_view site_of(std::string_view host) {
  if (host.starts_with('[')) return host.substr(0, host.find(']'));
  host = host.substr(0, host.find(':'));
  const std::size_t dot = host.rfind('.');
  if (dot == host.npos || host.find_first_not_of("0123456789.") == host.npos) return host;
  return host.substr(host.substr(0, dot).rfind('.') + 1);
}

/// True if a header was left out because it may be a credential for another host.
bool copy_headers(const HarEntry& entry, bool is_own, Message& message) {
  bool withheld = false;
  for (const spec::Header& header : entry.headers) {
    const std::string name = lower_case(header.name);
    if (name.starts_with(':') || is_listed(never_sent, name)) continue;
    if (is_own || is_descriptive(name)) {
      message.headers.push_back({header.name, std::string(spec::text::trim(header.value))});
    } else {
      withheld = true;
    }
  }
  if (!message.body.empty() && !entry.body.mime_type.empty() &&
      header_value(entry, "Content-Type").empty()) {
    message.headers.push_back({"Content-Type", entry.body.mime_type});
  }
  return withheld;
}

/// Some recorders name no cache, and only say that no byte came.
bool is_from_cache(const HarEntry& entry) {
  return !entry.cache.empty() ||
         (!entry.crossed_network && entry.method == "GET" && entry.status == 200);
}

bool is_sendable(const spec::Header& header) {
  return http::is_token(header.name) && http::is_field_value(header.value);
}

void add_entry(Builder& builder, std::uint64_t number, const HarEntry& entry,
               const std::string& own) {
  const auto time = parse_iso_time(entry.started);
  if (!time) return builder.skip(number, "an entry without a valid startedDateTime");
  if (is_from_cache(entry)) return builder.skip(number, "answered by the browser's cache");
  const std::string host = host_of(entry.url);
  if (!host.empty() && site_of(host) != site_of(own) && !page_host(entry).empty()) {
    return builder.skip(number, "fetched by the page from another site");
  }
  Message message{.method = entry.method, .body = body_bytes(entry.body)};
  const bool withheld = copy_headers(entry, host.empty() || host == own, message);
  if (!std::ranges::all_of(message.headers, is_sendable)) {
    return builder.skip(number, "a request with a malformed header");
  }
  const std::string_view length = header_value(entry, "Content-Length");
  const bool lost_body = message.body.empty() && !length.empty() && length != "0";
  if (!builder.add({number, *time, entry.method, entry.url, entry.status}, std::move(message))) {
    return;
  }
  if (withheld) builder.note_altered(number, "sent without the credentials of another host");
  if (lost_body) builder.note_altered(number, without_body);
}

}  // namespace

Recording read_har(std::string json, Writes writes) {
  const std::vector<HarEntry> entries = parse_har(std::move(json));
  const std::string own = own_host(entries);
  Builder builder(Format::har, writes);
  for (std::uint64_t number = 0; const HarEntry& entry : entries) {
    add_entry(builder, ++number, entry, own);
  }
  return std::move(builder).finish();
}

}  // namespace tandem::replay
