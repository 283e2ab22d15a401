package tandem.spring.reactive;

import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.Readable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.annotation.Profile;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.r2dbc.connection.DelegatingConnectionFactory;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tandem.spring.Counters;
import tandem.spring.Draws;
import tandem.spring.HttpError;
import tandem.spring.Settings;
import tandem.spring.Step;
import tandem.spring.Tables;
import tandem.spring.Tables.Fortune;
import tandem.spring.Tables.World;
import tandem.spring.Work;
import tools.jackson.databind.json.JsonMapper;

/** The database routes and query steps, with R2DBC and its pool. JdbcRoutes is its twin. */
@RestController
@Profile("reactive")
@ConditionalOnBooleanProperty("tandem.database")
class R2dbcRoutes {
  private final Work work;
  private final Counters counters;
  private final Counters.Usage usage;
  private final JsonMapper json;
  private final DatabaseClient client;

  R2dbcRoutes(
      Settings settings, Work work, Counters counters, ConnectionPool pool, JsonMapper json) {
    this.work = work;
    this.counters = counters;
    this.json = json;
    this.usage = counters.usageOf(settings.database());
    pool.warmup().block();
    ConnectionFactory timed =
        new DelegatingConnectionFactory(pool) {
          @Override
          public Mono<? extends Connection> create() {
            long asked = System.nanoTime();
            return super.create().doFinally(end -> usage.acquired(asked));
          }
        };
    this.client = DatabaseClient.builder().connectionFactory(timed).namedParameters(false).build();
  }

  @GetMapping(path = "/db", produces = MediaType.APPLICATION_JSON_VALUE)
  Mono<World> db() {
    return read(1, work.nextDraws()).single();
  }

  @GetMapping(path = "/queries", produces = MediaType.APPLICATION_JSON_VALUE)
  Mono<List<World>> queries(@RequestParam Map<String, String> query) {
    return read(Tables.queries(query), work.nextDraws()).collectList();
  }

  @GetMapping(path = "/updates", produces = MediaType.APPLICATION_JSON_VALUE)
  Mono<List<World>> updates(@RequestParam Map<String, String> query) {
    Draws draws = work.nextDraws();
    return read(Tables.queries(query), draws)
        .collectList()
        .flatMapIterable(worlds -> worlds)
        .index((index, world) -> world.renumbered(draws, index))
        .concatMap(world -> write(world).thenReturn(world))
        .collectList();
  }

  @GetMapping("/fortunes")
  Mono<ResponseEntity<String>> fortunes() {
    var fortunes =
        client
            .sql(Tables.FORTUNES)
            .map(row -> new Fortune(row.get(0, Integer.class), row.get(1, String.class)));
    return leased(fortunes.all()).collectList().map(Tables::page);
  }

  @GetMapping("/rows")
  Mono<Void> rows(@RequestParam Map<String, String> query, ServerHttpResponse response) {
    var worlds =
        client
            .sql(Tables.SERIES.formatted("$1"))
            .bind(0, Tables.rows(query))
            .filter(statement -> statement.fetchSize(Tables.FETCH_SIZE))
            .map(R2dbcRoutes::world);
    return ReactiveInterpreter.send(
        response, MediaType.APPLICATION_NDJSON, leased(worlds.all()).map(this::line));
  }

  Mono<Void> query(Step step, Draws draws) {
    List<String> values = step.query().values(step.time(), draws);
    return leased(client.sql(step.query().r2dbc()).bindValues(values).then().flux()).then();
  }

  /** One statement after another, as on the blocking side. */
  private Flux<World> read(int count, Draws draws) {
    var byId = client.sql("SELECT id, randomNumber FROM world WHERE id = $1");
    return Flux.range(0, count)
        .map(index -> byId.bind(0, Tables.idToRead(draws, index)))
        .concatMap(statement -> leased(statement.map(R2dbcRoutes::world).all()));
  }

  private Mono<Void> write(World world) {
    var update = client.sql("UPDATE world SET randomNumber = $1 WHERE id = $2");
    return leased(update.bind(0, world.randomNumber()).bind(1, world.id()).then().flux()).then();
  }

  private static World world(Readable row) {
    return new World(row.get(0, Long.class), row.get(1, Long.class));
  }

  private ByteBuffer line(World world) {
    counters.itemsProduced.increment();
    byte[] text = json.writeValueAsBytes(world);
    return ByteBuffer.allocate(text.length + 1).put(text).put((byte) '\n').flip();
  }

  /** For work that takes one connection from the pool. */
  private <T> Flux<T> leased(Flux<T> statement) {
    return Flux.using(System::nanoTime, asked -> statement, usage::released)
        .onErrorMap(DataAccessResourceFailureException.class, away -> HttpError.databaseAway());
  }
}
