#include "user.hpp"

#include <fmt/compile.h>

#include <algorithm>

#include "../recording.hpp"
#include "../schedule.hpp"
#include "redirect.hpp"
#include "tandem/load/merge.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::load {
namespace {

constexpr std::uint8_t most_redirects = 20;

/// Version 4.
void append_uuid(std::string& out, std::mt19937_64& random) {
  const std::uint64_t high = random();
  const std::uint64_t low = random();
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}"),
                 high >> 32, high >> 16 & 0xffff, high & 0xfff, 0x8000 | low >> 50,
                 low & 0xffff'ffff'ffff);
}

}  // namespace

UserContext::UserContext(const Script& shared, const RequestMix& routes, Window measured,
                         const std::mt19937_64& seeded)
    : script(shared), mix(routes), window(measured), random(seeded) {
  std::random_device device;
  std::seed_seq entropy{device(), device(), device(), device()};
  unseeded.seed(entropy);
  std::vector<double> weights;
  for (const Script::Journey& journey : script.journeys()) {
    weights.push_back(journey.weight);
    results.push_back({journey.name});
  }
  journeys = {weights.begin(), weights.end()};
}

void UserContext::add_to(Result& result) const {
  std::vector<JourneyResult> named = results;
  std::erase_if(named, [](const JourneyResult& journey) { return journey.name.empty(); });
  merge(result.journeys, named);
  result.without_row += without_row;
}

void UserContext::note_missed(std::uint32_t first_route, std::uint64_t passes) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (script.journeys()[i].first_route != first_route) continue;
    results[i].started += passes;
    results[i].failed += passes;
  }
}

User::User(UserContext& context, std::optional<std::size_t> number)
    : context_(context),
      number_(number),
      values_(context.script.slots()),
      rows_(context.script.spec().data.size()),
      done_once_(context.script.once_steps()) {}

void User::forget() {
  jar_.clear();
  done_once_.assign(done_once_.size(), false);
}

JourneyResult& User::result() const {
  return context_.results[static_cast<std::size_t>(journey_ - context_.script.journeys().data())];
}

Duration User::begin_pass(const replay::Request* recorded) {
  recorded_ = recorded;
  journey_ =
      &context_.script.journeys()[recorded ? recorded->route : context_.journeys(context_.random)];
  step_ = 0;
  hops_ = 0;
  started_ = never;
  waited_ = {};
  has_rows_ = std::ranges::all_of(journey_->tables, [this](std::size_t i) { return take_row(i); });
  if (!has_rows_) ++context_.without_row;
  return pass_to_request();
}

bool User::take_row(std::size_t index) {
  const Script& script = context_.script;
  const Script::Table& table = script.table(index);
  const std::size_t rows = table.file.rows;
  std::size_t row = 0;
  switch (table.file.order) {
    case spec::DataFile::Order::sequence:
      row = (script.spec().first_number + script.take(table.taken)) % rows;
      break;
    case spec::DataFile::Order::random:
      row = std::uniform_int_distribution<std::size_t>(0, rows - 1)(context_.random);
      break;
    case spec::DataFile::Order::unique:
      row = number_ ? *number_ : script.spec().first_number + script.take(table.taken);
      if (row >= rows) return false;
  }
  rows_[index] = row;
  return true;
}

/// Stops at the next step that sends, or behind the last.
Duration User::pass_to_request() {
  Duration pause{};
  for (; step_ < journey_->steps.size(); ++step_) {
    const Script::Step& next = step();
    if (next.once && done_once_[*next.once]) continue;
    if (!next.think) break;
    if (next.once) done_once_[*next.once] = true;
    pause += draw_pause(*next.think, context_.random);
  }
  return pause;
}

Request User::next_request(Time due) {
  if (started_ == never) {
    started_ = due;
    if (due >= context_.window.start) ++result().started;
  }
  due_ = due;
  hops_ == 0 ? compose() : follow_redirect();
  outgoing_.cookie.resize(own_cookie_size_);
  if (journey_->cookies && !jar_.cookies().empty())
    jar_.append_to(outgoing_.cookie, outgoing_.target, std::chrono::system_clock::now());
  location_.reset();
  redirect_ = 0;
  return {.due = due, .route = step().route, .user = this};
}

void User::compose() {
  const Script::Step& now = step();
  const Route& route = context_.mix.route(now.route);
  const std::uint64_t sequence =
      route.counts_up ? route.sequence.fetch_add(route.stride, std::memory_order_relaxed) : 0;
  Outgoing& out = outgoing_;
  for (std::string* text : {&out.target, &out.fields, &out.cookie, &out.own_body}) text->clear();
  out.method = now.request.method;
  fill_in(now.target, sequence, out.target);
  fill_in(now.fields, sequence, out.fields);
  out.content_from = out.fields.size();
  fill_in(now.content_fields, sequence, out.fields);
  fill_in(now.cookie, sequence, out.cookie);
  fill_in(now.body, sequence, out.own_body);
  const std::optional<spec::Body>& body = now.request.body;
  out.shared_body = body && now.body.empty() ? body->bytes() : std::string_view();
  if (recorded_) use_recorded();
  out.has_body = body || !out.shared_body.empty() || always_has_length(out.method);
  own_cookie_size_ = out.cookie.size();
  for (const Script::Capture& capture : now.captures) values_[capture.slot].is_fresh = false;
}

/// The load's own headers take the place of the recorded ones.
void User::use_recorded() {
  const replay::Recording& recording = *context_.script.spec().recording;
  const replay::Message& message = recording.messages[recorded_->message];
  Outgoing& out = outgoing_;
  out.method = message.method;
  out.target = path_prefix_of(context_.script.url());
  out.target += recording.target(*recorded_);
  out.shared_body = message.body;
  for (const auto& [name, value] : message.headers) {
    const auto is_own = [&wanted = name](const spec::Header& own) {
      return http::equals_ignoring_case(own.name, wanted);
    };
    if (std::ranges::any_of(step().request.headers, is_own)) continue;
    if (is_own({"Authorization"}) && !context_.script.url().credentials.empty()) continue;
    if (is_own({"Cookie"})) {
      if (!journey_->cookies) (out.cookie += out.cookie.empty() ? "" : "; ") += value;
      continue;
    }
    const std::string line = fmt::format("{}: {}\r\n", name, value);
    const bool is_content = http::equals_ignoring_case(name.substr(0, 8), "Content-");
    out.fields.insert(is_content ? out.fields.size() : out.content_from, line);
    if (!is_content) out.content_from += line.size();
  }
}

void User::fill_in(const Script::Text& text, std::uint64_t sequence, std::string& out) {
  using Kind = Script::Part::Kind;
  for (const Script::Part& part : text) {
    out += part.literal;
    switch (part.kind) {
      case Kind::none:
        break;
      case Kind::number:
        append_value(out, part.number, sequence, context_.random);
        break;
      case Kind::uuid:
        if (part.escape == Escape::json_value) out += '"';
        append_uuid(out, context_.unseeded);
        if (part.escape == Escape::json_value) out += '"';
        break;
      case Kind::capture: {
        const Value& value = values_[part.capture];
        const bool fits = value.is_json && part.escape == Escape::json_value;
        append_escaped(out, value.text, fits ? Escape::none : part.escape);
        break;
      }
      case Kind::cell: {
        const Script::Table& table = context_.script.table(part.column.file);
        const std::size_t first = rows_[part.column.file] * table.file.columns.size();
        append_escaped(out, table.cells[first + part.column.index], part.escape);
      }
    }
  }
}

void User::follow_redirect() {
  const bool becomes_get =
      redirect_ == 303 ? outgoing_.method != "HEAD" : redirect_ < 303 && outgoing_.method == "POST";
  if (becomes_get) {
    outgoing_.method = "GET";
    outgoing_.drop_body();
  }
  outgoing_.target = location_.value_or("/");
}

void User::on_field(std::string_view name, std::string_view value) {
  if (journey_->cookies && http::equals_ignoring_case(name, "Set-Cookie")) {
    jar_.store(value, context_.script.origin(), outgoing_.target, std::chrono::system_clock::now());
  } else if (!location_ && http::equals_ignoring_case(name, "Location")) {
    location_ = value;
  }
  for (const Script::Capture& capture : step().captures) {
    Value& held = values_[capture.slot];
    if (capture.source.from != spec::Capture::From::header || held.is_fresh ||
        !http::equals_ignoring_case(name, capture.source.what))
      continue;
    held.text = value;
    held.is_json = false;
    held.is_fresh = true;
  }
}

User::Wish User::on_head(unsigned status) {
  Wish wish{.is_logged = recorded_ && recorded_->status == status, .reads_body = step().reads_body};
  if (!is_redirect(status) || !location_) return wish;
  if (!step().follows_redirects) {
    wish.refusal = "the redirect was not to be followed";
  } else if (hops_ == most_redirects) {
    wish.refusal = "more than 20 redirects in a row";
  } else {
    location_ =
        resolve_redirect(*location_, outgoing_.target, context_.script.url(), outgoing_.host());
    if (!location_) wish.refusal = "a redirect to another origin is not followed";
  }
  if (!wish.refusal.empty()) return wish;
  redirect_ = status;
  return {.is_followed = true};
}

std::string User::capture(std::string& body) {
  using From = spec::Capture::From;
  for (const auto& [source, slot, pattern, goes_into_header] : step().captures) {
    Value& value = values_[slot];
    const bool found = source.from == From::header ? value.is_fresh
                       : source.from == From::json
                           ? context_.extractor.find_json(body, source.what, value)
                           : Extractor::find_match(body, *pattern, value);
    if (!found) return fmt::format("the capture {} found nothing", source.name);
    if (goes_into_header && !http::is_field_value(value.text)) {
      value.text.clear();
      return fmt::format(
          "the capture {} holds a line break or a control character, and cannot go into a header",
          source.name);
    }
  }
  return {};
}

Duration User::go_on(Outcome outcome, Time now) {
  const bool counts = started_ >= context_.window.start;
  waited_ += now - due_;
  if (outcome != Outcome::ok) {
    if (counts) ++result().failed;
    hops_ = 0;
    leave_pass();
    return {};
  }
  if (redirect_ != 0) {
    ++hops_;
    return {};
  }
  hops_ = 0;
  if (const std::optional<std::size_t> once = step().once) done_once_[*once] = true;
  ++step_;
  const Duration pause = pass_to_request();
  if (step_ < journey_->steps.size()) return pause;
  if (counts && !journey_->name.empty()) {
    ++result().finished;
    result().latency.record(waited_);
    result().duration.record(now - started_);
  }
  leave_pass();
  return pause;
}

spec::Redactor User::secrets() const {
  spec::Redactor redactor;
  for (const Value& value : values_) redactor.add(value.text);
  for (const CookieJar::Cookie& cookie : jar_.cookies()) redactor.add(cookie.value);
  for (const std::string_view sent : spec::load_text::split_list(outgoing_.cookie, ';'))
    redactor.add(sent.substr(sent.find('=') + 1));
  if (recorded_) {
    const replay::Recording& recording = *context_.script.spec().recording;
    const replay::Message& message = recording.messages[recorded_->message];
    redactor.learn(spec::Form::target, outgoing_.target);
    redactor.learn(spec::Form::body, std::string_view(message.body).substr(0, 1 << 16));
    for (const auto& [name, value] : message.headers)
      redactor.learn(spec::Form::header, fmt::format("{}: {}", name, value));
  }
  for (const std::size_t index : journey_->tables) {
    const Script::Table& table = context_.script.table(index);
    const std::size_t columns = table.file.columns.size();
    for (std::size_t i = 0; i < columns; ++i) redactor.add(table.cells[rows_[index] * columns + i]);
  }
  return redactor;
}

}  // namespace tandem::load
