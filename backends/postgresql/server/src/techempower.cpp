#include "techempower.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/json/serializer.hpp>
#include <boost/json/static_resource.hpp>
#include <boost/json/value.hpp>
#include <charconv>

#include "tandem/app/builtin.hpp"

namespace tandem::postgresql {
namespace {

constexpr std::uint64_t world_rows = 10'000;
constexpr std::int64_t most_queries = 500;
constexpr std::uint64_t most_streamed_rows = 1'000'000'000;

std::int64_t draw_number(const app::Random& random) {
  return static_cast<std::int64_t>(random.bits() % world_rows + 1);
}

void append_json(std::string& text, const World& world) {
  std::array<unsigned char, 256> memory;
  boost::json::static_resource arena(memory.data(), memory.size());
  boost::json::object object(2, &arena);
  object.emplace("id", world.id);
  object.emplace("randomNumber", world.random_number);
  std::array<char, 80> room;
  boost::json::serializer serializer;
  serializer.reset(&object);
  text += std::string_view(serializer.read(room.data(), room.size()));
}

void append_escaped(std::string& page, std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  constexpr std::array entities = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
  for (std::size_t at = 0; (at = text.find_first_of(special)) != text.npos;) {
    page.append(text.substr(0, at)).append(entities.at(special.find(text[at])));
    text.remove_prefix(at + 1);
  }
  page += text;
}

}  // namespace

World world_of(const Row& row) { return {row.number(0), row.number(1)}; }

Fortune fortune_of(const Row& row) { return {row.number(0), std::string(row.text(1))}; }

RouteStatements::RouteStatements(const std::string& schema)
    : read_{"read", fmt::format("SELECT id, randomNumber FROM {}.world WHERE id = $1", schema), 1},
      write_{"write", fmt::format("UPDATE {}.world SET randomNumber = $2 WHERE id = $1", schema),
             2},
      fortunes_{"fortunes", fmt::format("SELECT id, message FROM {}.fortune", schema)},
      // In FROM, the database would make the whole series before it sent a row.
      series_{
          "series",
          "SELECT id, id * 7919 % 10000 + 1 FROM (SELECT generate_series(1, $1::bigint) AS id) s",
          1} {}

std::vector<const Statement*> RouteStatements::statements() const {
  return {&read_, &write_, &fortunes_, &series_};
}

Batch RouteStatements::read(std::size_t count, const app::Random& random) const {
  Batch batch;
  batch.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    batch.push_back({&read_, {std::to_string(draw_number(random.fork(0).fork(index)))}});
  }
  return batch;
}

Batch RouteStatements::renumber(std::span<World> worlds, const app::Random& random) const {
  Batch batch;
  batch.reserve(worlds.size());
  for (World& world : worlds) {
    world.random_number = draw_number(random.fork(1).fork(batch.size()));
    batch.push_back({&write_, {std::to_string(world.id), std::to_string(world.random_number)}});
  }
  return batch;
}

Batch RouteStatements::series(const app::Request& request) const {
  const std::uint64_t count = app::query_number(request, "count", 1'000'000, most_streamed_rows);
  return {{&series_, {std::to_string(count)}}};
}

std::size_t count_of(const app::Request& request) {
  const std::string_view text = request.target.parameter("queries").value_or("");
  std::int64_t count = 1;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (end != text.end()) return 1;
  if (error == std::errc::result_out_of_range && !text.starts_with('-')) return most_queries;
  return static_cast<std::size_t>(std::clamp<std::int64_t>(count, 1, most_queries));
}

app::Reply world_reply(const World& world) {
  std::string text;
  append_json(text, world);
  return {{.content_type = app::json_text}, std::move(text)};
}

app::Reply worlds_reply(std::span<const World> worlds) {
  std::string text = "[";
  for (const World& world : worlds) {
    if (text.size() > 1) text += ',';
    append_json(text, world);
  }
  text += ']';
  return {{.content_type = app::json_text}, std::move(text)};
}

app::Reply fortunes_reply(std::vector<Fortune> fortunes) {
  fortunes.push_back({0, "Additional fortune added at request time."});
  std::ranges::sort(fortunes, {}, &Fortune::message);
  std::string page =
      "<!DOCTYPE html><html><head><title>Fortunes</title></head><body><table>"
      "<tr><th>id</th><th>message</th></tr>";
  for (const Fortune& fortune : fortunes) {
    page.append("<tr><td>").append(std::to_string(fortune.id)).append("</td><td>");
    append_escaped(page, fortune.message);
    page += "</td></tr>";
  }
  page += "</table></body></html>";
  return {{.content_type = "text/html; charset=utf-8"}, std::move(page)};
}

http::Bytes world_line(const World& world) {
  std::string text;
  text.reserve(48);
  append_json(text, world);
  text += '\n';
  return text;
}

}  // namespace tandem::postgresql
