// blocking_routes.cpp is this file's twin.

#include "database.hpp"
#include "tandem/flux/operators/collect.hpp"
#include "tandem/flux/operators/concat_map.hpp"
#include "tandem/flux/operators/map.hpp"
#include "tandem/flux/operators/on_error.hpp"
#include "tandem/flux/operators/then.hpp"
#include "tandem/postgresql/extend.hpp"
#include "tandem/postgresql/reactive_repository.hpp"

namespace tandem::postgresql {
namespace {

using flux::Mono;
using reactive::Response;

class ReactiveRoutes {
 public:
  using Exchange = reactive::Exchange;

  explicit ReactiveRoutes(app::Application& app)
      : database_(app), repository_(database_.pool(), app.spec().repository) {}

  Mono<Response> db(Exchange& exchange) {
    return read(exchange, 1, draw()) | flux::map([](const std::vector<World>& worlds) {
             return Response(world_reply(worlds.at(0)));
           });
  }

  Mono<Response> queries(Exchange& exchange) {
    return read(exchange, count_of(exchange.request()), draw()) |
           flux::map([](const std::vector<World>& all) { return Response(worlds_reply(all)); });
  }

  Mono<Response> updates(Exchange& exchange) {
    const app::Random random = draw();
    return read(exchange, count_of(exchange.request()), random) |
           flux::concat_map([this, &loop = exchange.loop(), random](std::vector<World> worlds) {
             Mono<> saved = finish(loop, database_.worlds().renumber(worlds, random));
             return std::move(saved) | flux::map([worlds = std::move(worlds)](flux::Unit) {
                      return Response(worlds_reply(worlds));
                    });
           });
  }

  Mono<Response> fortunes(Exchange& exchange) {
    return open(exchange.loop(), database_.worlds().fortunes()) | flux::map(fortune_of) |
           flux::collect_list() | flux::map([](std::vector<Fortune> all) {
             return Response(fortunes_reply(std::move(all)));
           });
  }

  Mono<Response> rows(Exchange& exchange) {
    flux::Flux<http::Bytes> lines =
        open(exchange.loop(), database_.worlds().series(exchange.request())) |
        flux::map([this](const Row& row) {
          database_.app().counters().items_produced.add();
          return world_line(world_of(row));
        });
    return Mono<Response>::just(
        {{.content_type = json_lines}, {.items = std::move(lines), .gathers = true}});
  }

  Mono<> query(loop::Loop& loop, const spec::step::Query& step, const app::Random& random) {
    return finish(loop, database_.batch_of(step, random));
  }

 private:
  app::Random draw() { return database_.app().next_random(); }

  auto open(loop::Loop& loop, Batch batch) -> flux::Flux<Row> {
    return repository_.rows(loop, std::move(batch)) | flux::on_error_map(as_reply);
  }

  Mono<> finish(loop::Loop& loop, Batch batch) {
    return open(loop, std::move(batch)) | flux::then();
  }

  Mono<std::vector<World>> read(Exchange& exchange, std::size_t count, const app::Random& random) {
    return open(exchange.loop(), database_.worlds().read(count, random)) | flux::map(world_of) |
           flux::collect_list();
  }

  Database database_;
  ReactiveRepository repository_;
};

}  // namespace

void extend(reactive::Extensions& extensions, app::Application& app) {
  const auto routes = std::make_shared<ReactiveRoutes>(app);
  extensions.query = std::bind_front(&ReactiveRoutes::query, routes);
  extensions.routes.emplace_back([routes](reactive::Router& router) {
    router.add(app::get("/db"), std::bind_front(&ReactiveRoutes::db, routes))
        .add(app::get("/queries"), std::bind_front(&ReactiveRoutes::queries, routes))
        .add(app::get("/updates"), std::bind_front(&ReactiveRoutes::updates, routes))
        .add(app::get("/fortunes"), std::bind_front(&ReactiveRoutes::fortunes, routes))
        .add(app::get("/rows"), std::bind_front(&ReactiveRoutes::rows, routes));
  });
}

}  // namespace tandem::postgresql
