// reactive_routes.cpp is this file's twin.

#include "database.hpp"
#include "tandem/postgresql/blocking_repository.hpp"
#include "tandem/postgresql/extend.hpp"

namespace tandem::postgresql {
namespace {

class BlockingRoutes {
 public:
  using Exchange = blocking::Exchange;

  explicit BlockingRoutes(app::Application& app) : database_(app) {}

  void db(Exchange& exchange) { exchange.send(world_reply(read(exchange, 1, draw()).at(0))); }

  void queries(Exchange& exchange) {
    exchange.send(worlds_reply(read(exchange, count_of(exchange.request()), draw())));
  }

  void updates(Exchange& exchange) {
    const app::Random random = draw();
    std::vector<World> worlds = read(exchange, count_of(exchange.request()), random);
    open(exchange.context(), database_.worlds().renumber(worlds, random)).finish();
    exchange.send(worlds_reply(worlds));
  }

  void fortunes(Exchange& exchange) {
    std::vector<Fortune> all;
    Cursor cursor = open(exchange.context(), database_.worlds().fortunes());
    while (const std::optional<Row> row = cursor.next()) all.push_back(fortune_of(*row));
    exchange.send(fortunes_reply(std::move(all)));
  }

  void rows(Exchange& exchange) {
    Batch batch = database_.worlds().series(exchange.request());
    exchange.start({.content_type = json_lines});
    Cursor cursor = open(exchange.context(), std::move(batch));
    while (const std::optional<Row> row = cursor.next()) {
      database_.app().counters().items_produced.add();
      exchange.write(world_line(world_of(*row)));
    }
  }

  void query(wait::Context& context, const spec::step::Query& step, const app::Random& random) {
    open(context, database_.batch_of(step, random)).finish();
  }

 private:
  app::Random draw() { return database_.app().next_random(); }

  Cursor open(wait::Context& context, Batch batch) {
    return {context, database_.pool(), std::move(batch)};
  }

  std::vector<World> read(Exchange& exchange, std::size_t count, const app::Random& random) {
    std::vector<World> worlds;
    Cursor cursor = open(exchange.context(), database_.worlds().read(count, random));
    while (const std::optional<Row> row = cursor.next()) worlds.push_back(world_of(*row));
    return worlds;
  }

  Database database_;
};

template <class Method>
auto calling(const std::shared_ptr<BlockingRoutes>& routes, Method method) {
  return [routes, method](auto&&... arguments) {
    try {
      std::invoke(method, *routes, arguments...);
    } catch (const DatabaseError&) {
      std::rethrow_exception(as_reply(std::current_exception()));
    }
  };
}

}  // namespace

void extend(blocking::Extensions& extensions, app::Application& app) {
  const auto routes = std::make_shared<BlockingRoutes>(app);
  extensions.query = calling(routes, &BlockingRoutes::query);
  extensions.routes.emplace_back([routes](blocking::Router& router) {
    router.add(app::get("/db"), calling(routes, &BlockingRoutes::db))
        .add(app::get("/queries"), calling(routes, &BlockingRoutes::queries))
        .add(app::get("/updates"), calling(routes, &BlockingRoutes::updates))
        .add(app::get("/fortunes"), calling(routes, &BlockingRoutes::fortunes))
        .add(app::get("/rows"), calling(routes, &BlockingRoutes::rows));
  });
}

}  // namespace tandem::postgresql
