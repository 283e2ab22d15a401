#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "load_validate.hpp"
#include "tandem/http/head.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec {
namespace {

/// Follows one journey, and checks each name against those that have a value by then.
class NameChecker {
 public:
  explicit NameChecker(const LoadSpec& spec) : spec_(spec) {}

  void check(const JourneyStep& step) {
    const RequestSpec& request = step.request;
    if (request.path.empty()) check_text(spec_.url);
    for (const std::string_view text : templates_of(request)) check_text(text);
    for (const Header& header : request.headers) check_header(header);
    for (const Capture& capture : step.captures) {
      refuse_load_if(request.method == "HEAD" && capture.from != Capture::From::header,
                     fmt::format("{} cannot be captured from a reply to HEAD, which has no body",
                                 capture.name));
      captured_.push_back(capture.name);
    }
  }

  const std::set<std::size_t>& files() const { return files_; }

 private:
  void check_text(std::string_view text) {
    for (const TemplatePart& part : split_template(text)) {
      if (part.name.empty() || part.name == "uuid" || std::ranges::count(captured_, part.name) != 0)
        continue;
      const std::optional<Column> column = find_column(spec_.data, part.name);
      if (!column) refuse(part.name);
      files_.insert(column->file);
    }
  }

  [[noreturn]] void refuse(const std::string& name) const {
    std::vector<std::string> known = captured_;
    known.insert(known.end(), built_in_variables.begin(), built_in_variables.end());
    for (const DataFile& file : spec_.data) {
      for (const std::string& column : file.columns) known.push_back(file.name + '.' + column);
    }
    throw UsageError(fmt::format(
        "{{{0}}} is no variable, column or capture of an earlier request{1}. For the text itself, "
        "write {{{{{0}}}}}",
        name, text::nearest_hint(name.substr(0, name.find(':')), known)));
  }

  void check_header(const Header& header) const {
    for (const TemplatePart& part : split_template(header.value)) {
      const std::optional<Column> column = find_column(spec_.data, part.name);
      if (!column) continue;
      const DataFile& file = spec_.data[column->file];
      const std::vector<std::string_view> cells = file.cells();
      for (std::size_t row = 0; row < file.rows; ++row) {
        if (http::is_field_value(cells[row * file.columns.size() + column->index])) continue;
        throw UsageError(fmt::format(
            "in row {}, {} holds a line break or a control character, and cannot go into the "
            "header {}",
            row + 2, part.name, header.name));
      }
    }
  }

  const LoadSpec& spec_;
  std::vector<std::string> captured_;
  std::set<std::size_t> files_;
};

/// `share` of the passes take a row.
void require_unique_rows(const LoadSpec& spec, const DataFile& file, double share) {
  refuse_load_if(spec.find_capacity,
                 fmt::format("--find-capacity would use the rows of {} again at each rate: give "
                             "them another order than unique",
                             file.name));
  const bool is_open = is_open_load(spec);
  const double users =
      is_open ? std::ceil(arrivals_of(spec) * share - 1e-6) : static_cast<double>(users_of(spec));
  refuse_load_if(
      users > static_cast<double>(file.rows),
      fmt::format("the data file {} has {} unique rows, but the load has {:.0f} users{}: add rows, "
                  "or lighten the load",
                  file.name, file.rows, users,
                  is_open ? " (with a rate each journey is a new user, in the warm-up too)" : ""));
}

void validate_user_stages(const LoadSpec& spec) {
  if (spec.user_stages.empty()) return;
  refuse_load_if(is_open_load(spec) || spec.duration || spec.requests,
                 "--user-stages is closed load and sets the length: leave out --rate, --stages, "
                 "--find-capacity, --duration and --requests");
  const std::size_t users = users_of(spec);
  refuse_load_if(users == 0 || users > 1'000'000,
                 "--user-stages must reach at least 1 user, and at most 1,000,000");
  refuse_load_if(connections_of(spec) != (users + spec.streams - 1) / spec.streams,
                 "--user-stages sets the number of users: leave out --connections");
}

void validate_replay(const LoadSpec& spec) {
  if (spec.replay.empty()) {
    return refuse_load_if(spec.speed != 1 || spec.replay_writes,
                          "--speed and --replay-writes need --replay");
  }
  refuse_load_if(
      spec.rate || !spec.stages.empty() || !spec.user_stages.empty() || spec.find_capacity ||
          spec.arrival != Arrival::uniform,
      "--replay has its own pace: change it with --speed, and leave out --rate, --stages, "
      "--user-stages, --arrival and --find-capacity");
  refuse_load_if(!std::ranges::all_of(spec.mix, &RequestSpec::slow) || !spec.journeys.empty() ||
                     spec.request.body || !spec.request.method.empty(),
                 "--replay says what to send: leave out routes, journeys, the method and the body");
}

/// These clients have no user who could hold a value.
void require_plain(const LoadSpec& spec, const std::vector<RequestSpec>& requests) {
  for (const RequestSpec& request : requests) {
    refuse_load_if(has_named_values(request, spec.url),
                   "slow and idle clients take no variables but {seq} and {random}");
  }
}

}  // namespace

void validate_users(const LoadSpec& spec) {
  validate_user_stages(spec);
  validate_replay(spec);
  const std::vector<Journey> journeys = journeys_of(spec);
  std::vector<double> weights(spec.data.size());
  double all = 0;
  for (const Journey& journey : journeys) {
    NameChecker names(spec);
    bool repeats = false;
    for (const JourneyStep& step : journey.steps) {
      if (step.think) continue;
      validate_request(step.request);
      names.check(step);
      repeats = repeats || !step.once;
    }
    refuse_load_if(!repeats && !is_open_load(spec),
                   fmt::format("under closed load, the journey {} needs a request without once",
                               journey.name));
    all += journey.weight;
    for (const std::size_t file : names.files()) weights[file] += journey.weight;
  }
  for (std::size_t i = 0; i < spec.data.size(); ++i) {
    if (spec.data[i].order == DataFile::Order::unique && weights[i] > 0)
      require_unique_rows(spec, spec.data[i], weights[i] / all);
  }
  if (spec.slow_clients > 0) require_plain(spec, slow_requests_of(spec));
  if (spec.idle_connections > 0) require_plain(spec, requests_of(spec));
  refuse_load_if(spec.pipeline > 1 && has_users(spec),
                 "a user waits for each reply, so --pipeline cannot go with journeys, data files, "
                 "{uuid}, --cookies, --follow-redirects, --user-stages or --replay");
}

}  // namespace tandem::spec
