#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tandem/spec/reading/service_reader.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::document {
namespace {

constexpr std::uint64_t max_reply_size = std::uint64_t{1} << 40;
constexpr std::uint64_t max_item_size = std::uint64_t{1} << 20;
constexpr std::uint64_t max_message_size = std::uint64_t{16} << 20;
constexpr std::uint64_t max_items = 1'000'000'000;
constexpr std::uint64_t max_retries = 100;

Duration parse_step_duration(std::string_view text, Source source) {
  const Duration duration = parse_duration(text, source);
  if (duration > std::chrono::hours(1)) throw UsageError("the limit is 1h");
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
    if (const Value* name = table_.find("name")) reader_.label(*name);
  }

  void timed(const std::string& key, Time& time, const Options& further = {},
             const std::string& own_key = "name") {
    Options options = time_options(time);
    options.push_back({key, "DURATION", "", set_step_duration(time.mean)});
    options.push_back({"fail", "SHARE", "", set_share(step_.fail_share)});
    options.insert(options.end(), further.begin(), further.end());
    apply(options, own_key);
    table_.require(key);
    check_time(table_);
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
           {"fallback", "", "", set_flag(call.fallback)},
           {"poll", "DURATION", "", set_pause(call.poll)},
           {"done-after", "DURATION", "", set_step_duration(call.done_after)}});
    require_together(table_, "poll", "done_after");
  }

  /// No SQL statement starts as a number does.
  void read(step::Query& query) {
    const Value& entry = table_.require(key_);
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
      Steps steps = read_steps(reader_, branch, resources_);
      if (steps.empty()) branch.refuse("an empty branch");
      if (answers(steps.back()) || std::ranges::any_of(steps, answers_in_part)) {
        branch.refuse("a branch cannot answer; move reply, stream, write and flush after it");
      }
      parallel.branches.push_back(std::move(steps));
    }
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

Options time_options(Time& time) {
  static constexpr std::array<std::string_view, 2> spreads = {"fixed", "exponential"};
  const auto set_spread = [&time](std::string_view text, Source) {
    time.exponential = parse_choice(text, spreads) == 1;
  };
  return {{"spread", "SPREAD", "", set_spread},
          {"slow", "DURATION", "", set_step_duration(time.slow)},
          {"slow-share", "SHARE", "", set_share(time.slow_share)}};
}

void check_time(const Value& table) { require_together(table, "slow", "slow_share"); }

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
