#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "tandem/spec/reading/service_reader.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::document {
namespace {

constexpr std::uint64_t max_reply_size = std::uint64_t{1} << 40;
constexpr std::uint64_t max_item_size = std::uint64_t{1} << 20;
constexpr std::uint64_t max_message_size = std::uint64_t{16} << 20;
constexpr std::uint64_t max_items = 1'000'000'000;
constexpr std::uint64_t max_retries = 100;
constexpr std::uint64_t max_repeats = 100'000;
constexpr std::uint64_t max_call_size = std::uint64_t{64} << 20;

Duration parse_step_duration(std::string_view text, Source source) {
  const Duration duration = parse_duration(text, source);
  if (duration > longest_step) throw UsageError("the limit is 1h");
  return duration;
}

Option::Setter set_pause(std::optional<Duration>& field) {
  return [&field](std::string_view text, Source source) {
    field = parse_step_duration(text, source);
    if (*field == Duration::zero()) throw UsageError("must be longer than 0");
  };
}

Option::Setter set_size_up_to(std::uint64_t& field, std::uint64_t most) {
  return [&field, most](std::string_view text, Source) {
    field = parse_size(text);
    if (field > most) throw UsageError("the limit is " + format_size(static_cast<double>(most)));
  };
}

void require_together(const Value& table, std::string_view one, std::string_view other) {
  if (table.find(one)) table.require(other);
  if (table.find(other)) table.require(one);
}

/// `p50` is 0.5. Both `p999` and `"p99.9"` are 0.999.
double share_of_quantile(const Value& entry) {
  std::string digits = entry.key.starts_with('p') ? entry.key.substr(1) : "";
  if (digits.starts_with("99") && digits.size() > 2 && digits[2] != '.') digits.insert(2, ".");
  double percent = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, percent, std::chars_format::fixed);
  if (error != std::errc() || end != last || !(percent >= 0 && percent <= 99.9999)) {
    entry.refuse("expected a quantile from p0 to p999999, such as p50, p99 or p999");
  }
  return std::round(percent * 1e4) / 1e6;
}

Quantiles read_quantiles(Reader& reader, const Value& table) {
  std::map<double, Duration> given;
  for (const Value& entry : table.entries()) {
    if (!entry.is_scalar()) entry.refuse("expected a time; write p99.9 as p999");
    const auto [at, is_new] = given.try_emplace(share_of_quantile(entry));
    if (!is_new) entry.refuse("this quantile is given twice");
    reader.apply({.items = {entry}}, {{entry.key, "DURATION", "", set_step_duration(at->second)}});
  }
  if (given.size() < 2) table.refuse("give at least two quantiles, such as p50 and p99");
  if (!std::ranges::is_sorted(given, {}, [](const auto& each) { return each.second; })) {
    table.refuse("a higher quantile cannot have a shorter time");
  }
  return Quantiles(given);
}

/// How often the innermost step runs.
std::uint64_t most_repeats(const Steps& steps) {
  std::uint64_t most = 1;
  for (const step::Repeat* repeat : steps_of<step::Repeat>(steps)) {
    most = std::max(most, repeat->count * most_repeats(repeat->steps));
  }
  return most;
}

bool answers(const Step& step) {
  return std::holds_alternative<step::Reply>(step.action) ||
         std::holds_alternative<step::Stream>(step.action);
}

bool answers_in_part(const Step& step) {
  return std::holds_alternative<step::Write>(step.action) ||
         std::holds_alternative<step::Flush>(step.action);
}

/// Reads one step's table, by the one key in it that names a kind of step.
class StepReader {
 public:
  StepReader(Reader& reader, const Value& table, const std::vector<Resource>& resources)
      : reader_(reader), table_(table), resources_(resources) {}

  Step read() {
    read_one_of(step_.action);
    return std::move(step_);
  }

 private:
  /// A kind of step that lacks an overload of `read` does not compile.
  template <class... Kinds>
  void read_one_of(std::variant<Kinds...>& action) {
    static const std::vector<std::string> kinds = {std::string(Kinds::key)...};
    key_ = kind_of_step(kinds);
    ((key_ == Kinds::key ? read(action.template emplace<Kinds>()) : void()), ...);
  }

  const std::string& kind_of_step(const std::vector<std::string>& kinds) const {
    const Value* kind = nullptr;
    for (const Value& entry : table_.entries()) {
      if (std::ranges::find(kinds, entry.key) == kinds.end()) continue;
      if (kind) entry.refuse("a step does one thing, and this one has \"" + kind->key + "\" too");
      kind = &entry;
    }
    if (kind) return kind->key;
    const auto first =
        std::ranges::find_if(table_.items, [](const Value& entry) { return entry.key != "name"; });
    if (first == table_.items.end()) table_.refuse("an empty step; try { wait = \"10ms\" }");
    table_.refuse(
        fmt::format("unknown step \"{}\"{}", first->key, text::nearest_hint(first->key, kinds)));
  }

  void apply(const Options& options, const std::string& own_key = "name") {
    reader_.apply(table_, options, {"name", own_key});
    check_name();
  }

  void check_name() const {
    if (const Value* name = table_.find("name")) Reader::label(*name);
  }

  void timed(const std::string& key, Time& time, Options further = {},
             const std::string& own_key = "name") {
    further.push_back({"fail", "SHARE", "", set_share(step_.fail_share)});
    apply_with_time(reader_, table_, key, time, std::move(further), {"name", own_key});
    check_name();
    table_.require(key);
  }

  void read(step::Cpu& cpu) { timed(key_, cpu.time); }
  void read(step::Wait& wait) { timed(key_, wait.time); }

  void read(step::Block& block) {
    timed(key_, block.time, {{"offload", "", "", set_flag(block.offload)}});
  }

  void read(step::Use& use) {
    timed("time", use.time, {}, key_);
    const Value& entry = table_.require(key_);
    const std::string name = reader_.text(entry);
    const auto found = std::ranges::find(resources_, name, &Resource::name);
    use.resource = static_cast<std::size_t>(found - resources_.begin());
    if (found != resources_.end()) return;
    std::vector<std::string> names(resources_.size());
    std::ranges::transform(resources_, names.begin(), &Resource::name);
    entry.refuse(fmt::format("no table [resource.{}]{}", name, text::nearest_hint(name, names)));
  }

  void read(step::Call& call) {
    timed(key_, call.time,
          {{"timeout", "DURATION", "", set_pause(call.timeout)},
           {"retries", "N", "", set_count(call.retries, 0, max_retries)},
           {"size", "SIZE", "", set_size_up_to(call.size, max_call_size)},
           {"fallback", "", "", set_flag(call.fallback)},
           {"poll", "DURATION", "", set_pause(call.poll)},
           {"done-after", "DURATION", "", set_step_duration(call.done_after)}});
    require_together(table_, "poll", "done_after");
  }

  /// No SQL statement starts as a number does.
  void read(step::Query& query) {
    const Value& entry = table_.require(key_);
    if (entry.kind == Value::Kind::table) return timed(key_, query.time);
    const std::string given(text::trim(reader_.text(entry)));
    if (given.empty()) entry.refuse("expected a time or one SQL statement");
    if (given.find_first_of("0123456789.") == 0) return timed(key_, query.time);
    query.sql = given;
    const auto add_param = [&query](std::string_view text, Source) {
      query.params.push_back(split_variables(text));
    };
    apply({{"params", "TEXT", "", add_param, '\0', true},
           {"fail", "SHARE", "", set_share(step_.fail_share)}},
          key_);
  }

  void read(step::Parallel& parallel) {
    apply({}, key_);
    const Value& branches = table_.require(key_);
    if (branches.kind != Value::Kind::list || branches.items.empty()) {
      branches.refuse("expected a list of branches, each a list of steps");
    }
    for (const Value& branch : branches.items) {
      parallel.branches.push_back(read_inner(branch, "branch"));
    }
  }

  void read(step::Repeat& repeat) {
    apply({{key_, "N", "", set_count(repeat.count, 1, max_repeats)}}, "steps");
    repeat.steps = read_inner(table_.require("steps"), "repeat");
    if (repeat.count * most_repeats(repeat.steps) > max_repeats) {
      table_.refuse(fmt::format("a step would run more than the limit of {} times", max_repeats));
    }
  }

  Steps read_inner(const Value& list, const std::string& holder) {
    Steps steps = read_steps(reader_, list, resources_);
    if (steps.empty()) list.refuse("an empty " + holder);
    if (answers(steps.back()) || std::ranges::any_of(steps, answers_in_part)) {
      list.refuse("a " + holder + " cannot answer; move reply, stream, write and flush after it");
    }
    return steps;
  }

  void read(step::Reply& reply) { sized(reply.size); }
  void read(step::Write& write) { sized(write.size); }
  void sized(std::uint64_t& size) {
    apply({{key_, "SIZE", "", set_size_up_to(size, max_reply_size)}});
  }

  void read(step::Stream& stream) {
    apply({{key_, "N", "", set_count(stream.items, 1, max_items)},
           {"interval", "DURATION", "", set_step_duration(stream.interval)},
           {"size", "SIZE", "", set_size_up_to(stream.size, max_item_size)}});
  }

  void read(step::Send& send) {
    apply({{key_, "NAME", "", set_messaging_name(send.destination)},
           {"size", "SIZE", "", set_message_size(send.size)}});
  }

  void read(step::Flush&) {
    bool wanted = false;
    apply({{key_, "", "", set_flag(wanted)}});
    if (!wanted) table_.refuse("flush is always true; leave the step out instead");
  }

  Reader& reader_;
  const Value& table_;
  const std::vector<Resource>& resources_;
  std::string key_;
  Step step_;
};

}  // namespace

Option::Setter set_step_duration(Duration& field) {
  return [&field](std::string_view text, Source from) { field = parse_step_duration(text, from); };
}

Option::Setter set_messaging_name(std::string& field) {
  return [&field](std::string_view text, Source) {
    check_messaging_name(text);
    field = text;
  };
}

Option::Setter set_message_size(std::uint64_t& field) {
  return [&field](std::string_view text, Source) {
    field = parse_size(text);
    if (field > max_message_size) throw UsageError("the limit is 16 MiB");
  };
}

void apply_with_time(Reader& reader, const Value& table, const std::string& key, Time& time,
                     Options options, std::vector<std::string> others) {
  static constexpr std::array<std::string_view, 2> spreads = {"fixed", "exponential"};
  const auto set_spread = [&time](std::string_view text, Source) {
    time.exponential = parse_choice(text, spreads) == 1;
  };
  options.insert(options.end(), {{"spread", "SPREAD", "", set_spread},
                                 {"slow", "DURATION", "", set_step_duration(time.slow)},
                                 {"slow-share", "SHARE", "", set_share(time.slow_share)}});
  const Value* entry = table.find(key);
  if (entry && entry->kind == Value::Kind::table) {
    if (const Value* spread = table.find("spread")) spread->refuse("cannot go with quantiles");
    time.mean = time.quantiles.emplace(read_quantiles(reader, *entry)).mean();
    others.push_back(key);
  } else {
    options.push_back({key, "DURATION", "", set_step_duration(time.mean)});
  }
  reader.apply(table, options, std::move(others));
  require_together(table, "slow", "slow_share");
}

Steps read_steps(Reader& reader, const Value& list, const std::vector<Resource>& resources) {
  Steps steps;
  bool begun = false;
  for (const Value& table : list.elements()) {
    Step step = StepReader(reader, table, resources).read();
    if (!steps.empty() && answers(steps.back())) table.refuse("no step can follow reply or stream");
    if (begun && answers(step)) table.refuse("reply and stream cannot follow write or flush");
    begun = begun || answers_in_part(step);
    steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace tandem::spec::document
