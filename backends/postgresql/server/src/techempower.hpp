#pragma once

#include <span>

#include "tandem/app/random.hpp"
#include "tandem/app/reply.hpp"
#include "tandem/app/request.hpp"
#include "tandem/postgresql/statement.hpp"

// What the database routes do apart from waiting. Both sides call these.
namespace tandem::postgresql {

struct World {
  std::int64_t id = 0;
  std::int64_t random_number = 0;
};

struct Fortune {
  std::int64_t id = 0;
  std::string message;
};

World world_of(const Row& row);
Fortune fortune_of(const Row& row);

/// The statements, on the tables in Tandem's own schema.
class RouteStatements {
 public:
  explicit RouteStatements(const std::string& schema);

  std::vector<const Statement*> statements() const;

  /// One statement for each row.
  Batch read(std::size_t count, const app::Random& random) const;
  /// Gives each a new number. Every row is a transaction of its own, so requests cannot deadlock.
  Batch renumber(std::span<World> worlds, const app::Random& random) const;
  Batch fortunes() const { return {{&fortunes_}}; }
  /// As many worlds as `?count=` asks for, made as they are sent. Throws HttpError.
  Batch series(const app::Request& request) const;

 private:
  Statement read_;
  Statement write_;
  Statement fortunes_;
  Statement series_;
};

/// `?queries=`, clamped to 1..500; 1 where it is missing or no whole number.
std::size_t count_of(const app::Request& request);

app::Reply world_reply(const World& world);
app::Reply worlds_reply(std::span<const World> worlds);
/// Adds one, sorts them by message and escapes them.
app::Reply fortunes_reply(std::vector<Fortune> fortunes);

inline constexpr std::string_view json_lines = "application/x-ndjson";
http::Bytes world_line(const World& world);

}  // namespace tandem::postgresql
