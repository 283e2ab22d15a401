#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>

#include "attributes.hpp"
#include "json_stream.hpp"
#include "names.hpp"
#include "tandem/spec/error.hpp"
#include "tandem/traces/export.hpp"

namespace tandem::traces {
namespace {

using Json = simdjson::simdjson_result<simdjson::dom::element>;

constexpr std::string_view unnamed_service = "unknown_service";
constexpr std::size_t deepest_envelope = 16;
constexpr std::size_t largest_record = std::size_t{64} << 20;
/// The year 2116. Sums of two such times do not overflow.
constexpr std::int64_t latest_ns = (std::int64_t{1} << 62) - 1;

/// Without data unless it is a string.
std::string_view text_of(const Json& value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

/// Exports write numbers as strings too. 0 for anything else, or out of range.
std::int64_t number_of(const Json& value) {
  std::int64_t number = 0;
  double real = 0;
  bool flag = false;
  if (value.get(number) == simdjson::SUCCESS) return number;
  if (value.get(real) == simdjson::SUCCESS) {
    return std::abs(real) < static_cast<double>(latest_ns) ? std::llround(real) : 0;
  }
  if (value.get(flag) == simdjson::SUCCESS) return flag ? 1 : 0;
  const std::string_view text = text_of(value);
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Some exports leave out an id's leading zeros.
std::uint64_t id_of(const Json& value) {
  const std::string_view text = text_of(value);
  const std::size_t first = text.find_first_not_of('0');
  return first == text.npos ? 0 : std::hash<std::string_view>()(text.substr(first));
}

/// Protobuf's JSON may spell a key either way.
Json either(const Json& object, std::string_view key, std::string_view other) {
  const Json found = object[key];
  return found.error() == simdjson::SUCCESS ? found : object[other];
}

void each_item(const Json& list, const auto& visit) {
  simdjson::dom::array items;
  if (list.get(items) != simdjson::SUCCESS) return;
  for (simdjson::dom::element item : items) visit(Json(simdjson::dom::element(item)));
}

void each_field(const Json& object, const auto& visit) {
  simdjson::dom::object fields;
  if (object.get(fields) != simdjson::SUCCESS) return;
  for (auto field : fields) visit(field.key, Json(simdjson::dom::element(field.value)));
}

/// OTLP wraps each value in an object that names its type.
void each_otlp_attribute(const Json& holder, const auto& visit) {
  each_item(holder["attributes"], [&visit](const Json& attribute) {
    each_field(attribute["value"], [&](std::string_view, const Json& value) {
      visit(text_of(attribute["key"]), value);
    });
  });
}

void set_times_in_us(Span& span, const Json& start, const Json& duration) {
  const auto in_ns = [](const Json& us) {
    const std::int64_t number = number_of(us);
    return number >= 0 && number < latest_ns / 1000 && us.error() == simdjson::SUCCESS
               ? number * 1000
               : -1;
  };
  span.start = in_ns(start);
  span.end = span.start + in_ns(duration);
}

/// What a file is that cannot be JSON, by its first bytes. Empty if it may be.
std::string_view binary_format(std::string_view head) {
  if (head.starts_with("\x1f\x8b")) return "compressed with gzip; unpack it first";
  if (head.starts_with("\x28\xb5\x2f\xfd")) return "compressed with zstd; unpack it first";
  if (head.starts_with("PK\x03\x04")) return "a zip archive; unpack it first";
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) {
    return "text in UTF-16; save it as UTF-8";
  }
  const auto is_control = [](unsigned char c) { return c < '\t' || (c > '\r' && c < 27); };
  return std::ranges::any_of(head, is_control) ? "binary, such as protobuf; export JSON" : "";
}

std::string_view text_format(std::string_view head) {
  const std::string_view line = head.substr(0, head.find('\n'));
  if (head.empty()) return "empty";
  if (head.starts_with('<')) return "HTML or XML";
  if (head.find("[[route]]") != head.npos || head.starts_with("title = ")) return "a scenario";
  if (line.find(" HTTP/") != line.npos) return "an access log";
  return std::ranges::count(line, ',') > 1 ? "CSV or other text, not JSON" : "text, not JSON";
}

std::string_view json_format(std::string_view key) {
  static constexpr std::pair<std::string_view, std::string_view> formats[] = {
      {"resourceLogs", "OpenTelemetry logs"},
      {"resource_logs", "OpenTelemetry logs"},
      {"scopeLogs", "OpenTelemetry logs"},
      {"resourceMetrics", "OpenTelemetry metrics"},
      {"resource_metrics", "OpenTelemetry metrics"},
      {"scopeMetrics", "OpenTelemetry metrics"},
      {"log", "a browser's HAR file, or a log"},
      {"traceEvents", "a profile in Chrome's trace event format"},
      {"binaryAnnotations", "in Zipkin's format v1; export v2"},
      {"context", "the output of a console exporter; export OTLP JSON"},
      {"openapi", "an OpenAPI description"},
      {"benchmarks", "the results of microbenchmarks"}};
  for (const auto& [known, format] : formats) {
    if (known == key) return format;
  }
  return "";
}

class ExportReader {
 public:
  ExportReader(std::istream& input, Export& into) : stream_(input), export_(into) {}

  std::string read(const std::string& name) {
    if (stream_.ahead(3) == "\xef\xbb\xbf") stream_.advance(3);
    if (const auto format = binary_format(stream_.ahead(256)); !format.empty()) {
      return std::string(format);
    }
    stream_.peek();
    const std::string_view as_text = text_format(stream_.ahead(4096));
    const std::size_t before = export_.spans.size();
    try {
      while (find_json()) read_value(0);
    } catch (const BadJson& error) {
      const std::string cause = fmt::format("line {}: {}", stream_.line(), error.what());
      if (export_.spans.size() == before) {
        return seems_.empty() ? "damaged JSON (" + cause + ')' : std::string(seems_);
      }
      if (dynamic_cast<const JsonCutOff*>(&error) == nullptr) {
        throw spec::UsageError(name + ", " + cause);
      }
      export_.notes.push_back(name + " is cut off; the spans before its end were read.");
    }
    if (export_.spans.size() == before)
      return std::string(!seems_.empty() ? seems_ : had_json_ ? "JSON without spans" : as_text);
    if (incomplete_ > 0) {
      export_.notes.push_back(
          fmt::format("{}: spans left out for lack of an id or a time: {}.", name, incomplete_));
    }
    return "";
  }

 private:
  /// Passes over text, such as a log's, up to a line that starts with JSON or OTLP inside a line.
  bool find_json() {
    for (int next = stream_.peek(); next != JsonStream::end; next = stream_.peek()) {
      const std::string_view text = stream_.ahead(512);
      const std::string_view inside =
          text.substr(std::min(text.find_first_not_of("[ \t\r\n"), text.size()));
      if (next == '{' || (next == '[' && (inside.starts_with('{') || inside.starts_with(']')))) {
        return had_json_ = true;
      }
      skip_text();
    }
    return false;
  }

  void skip_text() {
    constexpr std::string_view otlp = R"({"resource)";
    for (std::string_view text; !(text = stream_.ahead(otlp.size())).empty(); stream_.advance(1)) {
      if (text == otlp || text.front() == '\n') return;
    }
  }

  void read_value(std::size_t depth) {
    if (depth > deepest_envelope) throw BadJson("the JSON is nested too deeply");
    if (stream_.peek() == '[') return stream_.each_element([&] { read_value(depth + 1); });
    if (stream_.peek() == '{') return read_object(depth);
    stream_.value();
  }

  /// The lists that may be huge are walked. The other members are gathered and parsed at the end.
  void read_object(std::size_t depth) {
    const std::size_t first = export_.spans.size();
    std::string record;
    stream_.each_member([&](std::string_view key) {
      if (key == "resourceSpans" || key == "resource_spans" || key == "batches" || key == "data" ||
          key == "result" || key == "trace") {
        read_value(depth + 1);
      } else if (key == "scopeSpans" || key == "scope_spans" ||
                 key == "instrumentationLibrarySpans") {
        stream_.each_element([this] { read_otlp_scope(); });
      } else if (const std::string_view format = json_format(key); !format.empty()) {
        if (seems_.empty()) seems_ = format;
        skip_value();
      } else {
        record.append(record.empty() ? "{\"" : ",\"").append(key).append("\":");
        record.append(stream_.value());
        if (record.size() > largest_record) throw BadJson("one object is larger than 64 MiB");
      }
    });
    if (!record.empty()) read_record(parse(record += '}'), first);
  }

  void skip_value(std::size_t depth = 0) {
    const auto inner = [&](const auto&...) { skip_value(depth + 1); };
    if (depth < 5 && stream_.peek() == '[') return stream_.each_element(inner);
    if (depth < 5 && stream_.peek() == '{') return stream_.each_member(inner);
    stream_.value();
  }

  /// `first` is the first of the spans that were found inside the record.
  void read_record(const Json& record, std::size_t first) {
    if (record["spans"].is_array()) {
      each_item(record["spans"], [&](const Json& span) { read_jaeger(span, record["processes"]); });
    } else if (record["spanID"].is_string()) {
      read_jaeger(record, record["processes"]);
    } else if (record["traceId"].is_string() && record["id"].is_string()) {
      read_zipkin(record);
    } else if (export_.spans.size() > first) {
      each_otlp_attribute(record["resource"], [&](std::string_view key, const Json& value) {
        if (key != "service.name") return;
        const std::uint32_t service = service_named(text_of(value));
        for (std::size_t at = first; at < export_.spans.size(); ++at) {
          export_.spans[at].service = service;
        }
      });
    }
  }

  void read_otlp_scope() {
    stream_.each_member([this](std::string_view key) {
      if (key != "spans") return skip_value();
      stream_.each_element([this] { read_otlp(parse(stream_.value())); });
    });
  }

  void read_otlp(const Json& span) {
    static constexpr std::string_view kinds[] = {"",       "",         "server",
                                                 "client", "producer", "consumer"};
    Attributes attributes{.name = text_of(span["name"]), .kind = text_of(span["kind"])};
    if (const std::int64_t kind = number_of(span["kind"]); kind > 0 && kind < std::ssize(kinds)) {
      attributes.kind = kinds[kind];
    }
    const Json code = span["status"]["code"];
    attributes.error = number_of(code) == 2 || text_of(code) == "STATUS_CODE_ERROR";
    each_otlp_attribute(span, [&attributes](std::string_view key, const Json& value) {
      attributes.set(key, text_of(value), number_of(value));
    });
    add({.trace = id_of(either(span, "traceId", "trace_id")),
         .id = id_of(either(span, "spanId", "span_id")),
         .parent = id_of(either(span, "parentSpanId", "parent_span_id")),
         .start = number_of(either(span, "startTimeUnixNano", "start_time_unix_nano")),
         .end = number_of(either(span, "endTimeUnixNano", "end_time_unix_nano"))},
        "", attributes);
  }

  void read_jaeger(const Json& json, const Json& processes) {
    Span span{.trace = id_of(json["traceID"]),
              .id = id_of(json["spanID"]),
              .parent = id_of(json["parentSpanID"])};
    set_times_in_us(span, json["startTime"], json["duration"]);
    each_item(json["references"], [&span](const Json& reference) {
      const std::uint64_t trace = id_of(reference["traceID"]);
      if (trace != 0 && trace != span.trace) return;
      if (span.parent == 0 || text_of(reference["refType"]) == "CHILD_OF") {
        span.parent = id_of(reference["spanID"]);
      }
    });
    Attributes attributes{.name = text_of(json["operationName"])};
    each_item(json["tags"], [&attributes](const Json& tag) {
      attributes.set(text_of(tag["key"]), text_of(tag["value"]), number_of(tag["value"]));
    });
    const std::string_view process = text_of(json["processID"]);
    const bool is_inline = json["process"].is_object() || process.empty();
    add(span, text_of((is_inline ? json["process"] : processes[process])["serviceName"]),
        attributes);
  }

  void read_zipkin(const Json& json) {
    if (seems_ == json_format("binaryAnnotations")) return;
    Span span{.trace = id_of(json["traceId"]),
              .id = id_of(json["id"]),
              .parent = id_of(json["parentId"])};
    set_times_in_us(span, json["timestamp"], json["duration"]);
    Attributes attributes{.name = text_of(json["name"]),
                          .kind = text_of(json["kind"]),
                          .peer = text_of(json["remoteEndpoint"]["serviceName"])};
    each_field(json["tags"], [&attributes](std::string_view key, const Json& value) {
      // Micrometer's names.
      if (key == "uri" && text_of(value).starts_with('/')) key = "http.route";
      if (key == "status") key = "http.status_code";
      attributes.set(key, text_of(value), number_of(value));
    });
    add(span, text_of(json["localEndpoint"]["serviceName"]), attributes);
  }

  void add(Span span, std::string_view service, const Attributes& attributes) {
    if (span.trace == 0 || span.id == 0 || span.start <= 0 || span.end < span.start ||
        span.end > latest_ns) {
      ++incomplete_;
      if (seems_.empty()) seems_ = "an export whose spans lack ids or times";
      return;
    }
    span.service = service_named(service);
    attributes.describe(span, export_.operations);
    export_.spans.push_back(span);
  }

  std::uint32_t service_named(std::string_view name) {
    return export_.services.number_of(printable(name.empty() ? unnamed_service : name));
  }

  Json parse(std::string_view text) {
    const Json json = parser_.parse(text.data(), text.size());
    if (json.error() != simdjson::SUCCESS) throw BadJson(simdjson::error_message(json.error()));
    return json;
  }

  JsonStream stream_;
  Export& export_;
  simdjson::dom::parser parser_;
  std::string_view seems_;
  bool had_json_ = false;
  std::size_t incomplete_ = 0;
};

}  // namespace

std::string read_spans(std::istream& input, const std::string& name, Export& into) {
  return ExportReader(input, into).read(name);
}

}  // namespace tandem::traces
