#include "script.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "../request_mix.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::load {
namespace {

std::vector<spec::Journey> recorded_journeys(const spec::LoadSpec& spec) {
  const replay::Recording& recording = *spec.recording;
  spec::Journey pattern = spec::journeys_of(spec).front();
  pattern.weight = 0;
  pattern.steps[0].request.path = "/";
  std::vector<spec::Journey> journeys(recording.routes.size(), pattern);
  for (std::size_t i = 0; i < journeys.size(); ++i)
    journeys[i].steps[0].request.name = recording.routes[i];
  for (const replay::Request& request : recording.requests) ++journeys[request.route].weight;
  return journeys;
}

}  // namespace

Script::Script(const spec::LoadSpec& spec, const net::Url& url)
    : spec_(spec), url_(url), origin_{url.host, url.secure} {
  for (const auto& [name, value] : spec.request.headers) {
    if (http::equals_ignoring_case(name, "Host")) origin_.host = value.substr(0, value.rfind(':'));
  }
  origin_.host = spec::text::lower_case(origin_.host);
  for (const spec::DataFile& file : spec.data) tables_.emplace_back(file, file.cells());
  for (const spec::Journey& journey : spec.recording ? recorded_journeys(spec) : journeys_of(spec))
    add(journey);
  if (!spec.recording || spec.warmup == spec::Duration::zero()) return;
  for (const replay::Request& request : spec.recording->requests) {
    const std::string& method = spec.recording->messages[request.message].method;
    if (method == "GET" || method == "HEAD") harmless_.push_back(&request);
  }
}

void Script::add(const spec::Journey& given) {
  Journey& journey =
      journeys_.emplace_back(Journey{given.name, given.weight, given.cookies, routes_});
  for (const spec::JourneyStep& source : given.steps) {
    Step step{.think = source.think,
              .follows_redirects = source.follow_redirects,
              .request = source.request};
    if (source.once) step.once = once_steps_++;
    if (!source.think) compile(step, journey);
    for (const spec::Capture& wanted : source.captures) {
      Capture& capture = step.captures.emplace_back(Capture{wanted, slots_});
      // A value that is captured anew, as a token is when it is renewed, replaces the old one.
      for (const Step& earlier : journey.steps) {
        for (const Capture& other : earlier.captures) {
          if (other.source.name == wanted.name) capture.slot = other.slot;
        }
      }
      if (capture.slot == slots_) ++slots_;
      if (wanted.from == spec::Capture::From::regex)
        capture.pattern = std::make_shared<const re2::RE2>(wanted.what);
      step.reads_body = step.reads_body || wanted.from != spec::Capture::From::header;
    }
    journey.steps.push_back(std::move(step));
  }
  std::vector<bool> in_header(slots_);
  for (const Step& step : journey.steps) {
    for (const Text* text : {&step.fields, &step.content_fields, &step.cookie}) {
      for (const Part& part : *text) {
        if (part.kind == Part::Kind::capture) in_header[part.capture] = true;
      }
    }
  }
  for (Step& step : journey.steps) {
    for (Capture& capture : step.captures) capture.goes_into_header = in_header[capture.slot];
  }
}

void Script::compile(Step& step, Journey& journey) {
  const spec::RequestSpec& request = step.request;
  step.route = routes_++;
  step.target =
      compile(request.path.empty() ? url_.target : request.path, Escape::percent, journey);
  for (Part& part : step.target) part.literal = escape_target(part.literal);

  http::Head given;
  for (const auto& [name, value] : request.headers) given.fields.push_back({name, value});
  std::string fields = fmt::format("Host: {}\r\n", given.find("Host").value_or(url_.authority));
  std::string content_fields;
  std::string cookie;
  for (const auto& [name, value] : request.headers) {
    const std::string lower = spec::text::lower_case(name);
    if (lower == "cookie") {
      cookie += (cookie.empty() ? "" : "; ") + value;
    } else if (lower != "host" && lower != "content-length") {
      (lower.starts_with("content-") ? content_fields : fields) +=
          fmt::format("{}: {}\r\n", name, value);
    }
  }
  if (!url_.credentials.empty() && !given.find("Authorization"))
    fields += fmt::format("Authorization: {}\r\n", net::basic_authorization(url_.credentials));
  if (spec_.no_keepalive && !given.find("Connection")) fields += "Connection: close\r\n";
  step.fields = compile(fields, Escape::none, journey);
  step.content_fields = compile(content_fields, Escape::none, journey);
  step.cookie = compile(cookie, Escape::none, journey);

  if (!request.body || request.body->verbatim()) return;
  const std::string_view body = request.body->bytes();
  step.body =
      compile(body, escape_for_body(given.find("Content-Type").value_or(""), body), journey);
}

Script::Text Script::compile(std::string_view text, Escape escape, Journey& journey) {
  Text parts;
  for (spec::TemplatePart& source : spec::split_template(text)) {
    escape = escape_behind(source.literal, escape);
    Part& part = parts.emplace_back(Part{.literal = std::move(source.literal), .escape = escape});
    if (source.number) {
      part.kind = Part::Kind::number;
      part.number = *source.number;
    } else if (source.name == "uuid") {
      part.kind = Part::Kind::uuid;
    } else if (const auto column = spec::find_column(spec_.data, source.name)) {
      part.kind = Part::Kind::cell;
      part.column = *column;
      if (std::ranges::count(journey.tables, column->file) == 0)
        journey.tables.push_back(column->file);
    }
    for (const Step& earlier : journey.steps) {
      for (const Capture& capture : earlier.captures) {
        if (capture.source.name != source.name) continue;
        part.kind = Part::Kind::capture;
        part.capture = capture.slot;
      }
    }
  }
  return parts;
}

std::vector<spec::RequestSpec> Script::requests() const {
  std::vector<spec::RequestSpec> all;
  for (const Journey& journey : journeys_) {
    for (const Step& step : journey.steps) {
      if (step.think) continue;
      all.emplace_back(step.request).weight =
          step.route == journey.first_route ? journey.weight : 0;
    }
  }
  return all;
}

std::uint64_t Script::numbers_used() const {
  std::uint64_t most = 0;
  for (const Table& table : tables_) most = std::max(most, table.taken * spec_.ranks);
  return most;
}

const replay::Request* Script::take_recorded() const {
  const std::vector<replay::Request>& all = spec_.recording->requests;
  const std::uint64_t index = take(played_);
  return index < all.size() ? &all[index] : nullptr;
}

bool Script::has_played_all() const {
  return spec_.recording && spec_.rank + spec_.ranks * played_ >= spec_.recording->requests.size();
}

const replay::Request* Script::take_harmless() const {
  return harmless_.empty() ? nullptr : harmless_[take(rehearsed_) % harmless_.size()];
}

}  // namespace tandem::load
