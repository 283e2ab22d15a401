#include "routes.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "tandem/spec/redactor.hpp"

namespace tandem::replay {
namespace {

constexpr std::size_t deepest = 10;
constexpr std::size_t few_routes = 20;
/// Among more words than this at one place, one is an id unless it has its share of the requests.
constexpr std::size_t few_words = 30;
/// Bounds the memory. A word that has its share turns up before so many others do.
constexpr std::size_t most_counted_words = 10'000;

bool is_decimal(char c) { return c >= '0' && c <= '9'; }

/// `42`, `order-7`, `a3f9c1`, `ann@example.org`, but not `v2`, `oauth2` or `caf%C3%A9`.
bool looks_like_id(std::string_view segment) {
  if (segment.size() > 64) return true;
  std::size_t digits = 0;
  for (std::size_t at = 0; at < segment.size(); ++at) {
    const char c = segment[at];
    if (c == '@' || c == '=' || c == '{' || (c == '%' && segment.substr(at, 3) == "%40"))
      return true;
    if (c == '%') at += 2;
    if (!is_decimal(c)) continue;
    if (at == 0 || segment[at - 1] == '-' || segment[at - 1] == '_' || ++digits > 2) return true;
  }
  return false;
}

/// `.png`, which tells more about a request's cost than its id does.
std::string_view extension_of(std::string_view segment) {
  static constexpr std::string_view known =
      ".avif.css.csv.gif.htm.html.ico.jpeg.jpg.js.json.map.mp3.mp4.pdf.php.png.svg.ttf.txt.wasm"
      ".webm.webp.woff.woff2.xml.zip.";
  const std::size_t dot = segment.rfind('.');
  if (dot == segment.npos) return {};
  const std::string_view extension = segment.substr(dot);
  for (std::size_t at = 0; (at = known.find(extension, at)) != known.npos; ++at) {
    if (known.substr(at + extension.size()).starts_with('.')) return extension;
  }
  return {};
}

/// A request, and the part of its path that has not been looked at yet.
struct Member {
  std::uint32_t request;
  std::uint32_t at;
};
using Members = std::vector<Member>;

struct Group {
  std::string name;
  Members members;
};

class Grouper {
 public:
  explicit Grouper(const Recording& recording) : recording_(recording) {}

  std::vector<Group> groups() && {
    std::map<std::string_view, Members> by_method;
    for (std::uint32_t index = 0; const Request& request : recording_.requests) {
      by_method[recording_.messages[request.message].method].push_back({index++, 0});
    }
    for (auto& [method, members] : by_method) {
      split(std::string(method) + ' ', std::move(members), 0);
    }
    return std::move(groups_);
  }

 private:
  /// Moves past the next segment, and gives it without its `;parameters`.
  std::optional<std::string_view> take_segment(Member& member) const {
    const std::string_view rest =
        recording_.target(recording_.requests[member.request]).substr(member.at);
    if (!rest.starts_with('/')) return std::nullopt;
    const auto end =
        std::find_if(rest.begin() + 1, rest.end(), [](char c) { return c == '/' || c == '?'; });
    member.at += static_cast<std::uint32_t>(end - rest.begin());
    return std::string_view(rest.begin() + 1, std::find(rest.begin() + 1, end, ';'));
  }

  /// The next segments that keep their names, each with an empty list.
  std::unordered_map<std::string_view, Members> named_segments(const Members& members) const {
    std::unordered_map<std::string_view, std::size_t> counts;
    for (Member member : members) {
      const auto segment = take_segment(member);
      if (!segment || looks_like_id(*segment)) continue;
      if (counts.size() < most_counted_words || counts.contains(*segment)) ++counts[*segment];
    }
    std::unordered_map<std::string_view, Members> named;
    for (const auto& [word, count] : counts) {
      const bool is_rare = counts.size() > few_words && count * few_words < members.size();
      if (!is_rare && redactor_.shown(spec::Form::target, word) == word) named[word];
    }
    return named;
  }

  void split(const std::string& name, Members members, std::size_t depth) {
    if (depth == deepest) {
      groups_.push_back({name + "...", std::move(members)});
      return;
    }
    auto named = named_segments(members);
    std::map<std::string_view, Members> ids;
    Members ended;
    for (Member member : std::exchange(members, {})) {
      const auto segment = take_segment(member);
      if (!segment) {
        ended.push_back(member);
      } else if (const auto found = named.find(*segment); found != named.end()) {
        found->second.push_back(member);
      } else {
        ids[extension_of(*segment)].push_back(member);
      }
    }
    if (!ended.empty()) groups_.push_back({name, std::move(ended)});
    for (auto& [word, part] : named) split(name + '/' += word, std::move(part), depth + 1);
    for (auto& [ending, part] : ids) split(name + "/{id}" += ending, std::move(part), depth + 1);
  }

  const Recording& recording_;
  spec::Redactor redactor_;
  std::vector<Group> groups_;
};

/// Makes `GET *.css` of all style sheets, and so on, or a site's files would crowd its pages out.
std::vector<Group> with_files_joined(std::vector<Group> groups) {
  std::map<std::string, Members> joined;
  for (const auto& [name, members] : groups) {
    const std::string_view ending = extension_of(name);
    const bool is_file = !ending.empty() && ending != ".php" && ending != ".json" &&
                         !ending.starts_with(".htm") && name.starts_with("GET ");
    Members& all = joined[is_file ? "GET *" + std::string(ending) : name];
    all.insert(all.end(), members.begin(), members.end());
  }
  groups.clear();
  for (auto& [name, members] : joined) groups.push_back({name, std::move(members)});
  return groups;
}

}  // namespace

void assign_routes(Recording& recording) {
  std::vector<Group> groups = Grouper(recording).groups();
  if (groups.size() > few_routes) groups = with_files_joined(std::move(groups));
  std::ranges::sort(groups, [](const Group& a, const Group& b) {
    if (a.members.size() != b.members.size()) return a.members.size() > b.members.size();
    return a.name < b.name;
  });
  for (Group& group : groups) {
    if (recording.routes.size() < Recording::most_routes) {
      recording.routes.push_back(std::move(group.name));
    } else {
      recording.routes.back() = "other";
    }
    for (const Member& member : group.members) {
      recording.requests[member.request].route =
          static_cast<std::uint16_t>(recording.routes.size() - 1);
    }
  }
}

}  // namespace tandem::replay
