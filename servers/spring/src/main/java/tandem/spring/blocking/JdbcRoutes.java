package tandem.spring.blocking;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.annotation.Profile;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.PreparedStatementCallback;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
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

/** The database routes and query steps, with JDBC on Hikari. R2dbcRoutes is its twin. */
@RestController
@Profile("blocking")
@ConditionalOnBooleanProperty("tandem.database")
class JdbcRoutes {
  private static final RowMapper<World> WORLD =
      (row, index) -> new World(row.getLong(1), row.getLong(2));

  private final Work work;
  private final Counters counters;
  private final Counters.Usage usage;
  private final JsonMapper json;
  private final JdbcTemplate jdbc;
  private final JdbcTemplate cursors;
  private final TransactionTemplate transactions;

  JdbcRoutes(Settings settings, Work work, Counters counters, DataSource pool, JsonMapper json)
      throws SQLException {
    this.work = work;
    this.counters = counters;
    this.json = json;
    this.usage = counters.usageOf(settings.database());
    pool.getConnection().close(); // Starts the pool.
    DataSource timed =
        new DelegatingDataSource(pool) {
          @Override
          public Connection getConnection() throws SQLException {
            long asked = System.nanoTime();
            try {
              return super.getConnection();
            } finally {
              usage.acquired(asked);
            }
          }
        };
    this.jdbc = new JdbcTemplate(timed);
    this.cursors = new JdbcTemplate(timed);
    this.cursors.setFetchSize(Tables.FETCH_SIZE);
    this.transactions = new TransactionTemplate(new JdbcTransactionManager(timed));
  }

  @GetMapping(path = "/db", produces = MediaType.APPLICATION_JSON_VALUE)
  World db() {
    return read(1, work.nextDraws()).get(0);
  }

  @GetMapping(path = "/queries", produces = MediaType.APPLICATION_JSON_VALUE)
  List<World> queries(@RequestParam Map<String, String> query) {
    return read(Tables.queries(query), work.nextDraws());
  }

  @GetMapping(path = "/updates", produces = MediaType.APPLICATION_JSON_VALUE)
  List<World> updates(@RequestParam Map<String, String> query) {
    Draws draws = work.nextDraws();
    List<World> worlds = new ArrayList<>();
    for (World old : read(Tables.queries(query), draws)) {
      World world = old.renumbered(draws, worlds.size());
      String sql = "UPDATE world SET randomNumber = ? WHERE id = ?";
      leased(() -> jdbc.update(sql, world.randomNumber(), world.id()));
      worlds.add(world);
    }
    return worlds;
  }

  @GetMapping("/fortunes")
  ResponseEntity<String> fortunes() {
    RowMapper<Fortune> fortune = (row, index) -> new Fortune(row.getInt(1), row.getString(2));
    return Tables.page(leased(() -> jdbc.query(Tables.FORTUNES, statement -> {}, fortune)));
  }

  /** The driver fetches in parts only inside a transaction. */
  @GetMapping("/rows")
  void rows(@RequestParam Map<String, String> query, HttpServletResponse response) {
    long count = Tables.rows(query);
    response.setContentType(MediaType.APPLICATION_NDJSON_VALUE);
    RowCallbackHandler line = row -> writeLine(response, WORLD.mapRow(row, 0));
    leased(
        () -> {
          transactions.executeWithoutResult(
              status -> cursors.query(Tables.SERIES.formatted("?"), line, count));
          return null;
        });
  }

  void query(Step step, Draws draws) {
    List<String> values = step.query().values(step.time(), draws);
    PreparedStatementCallback<Boolean> run =
        (PreparedStatement statement) -> {
          int place = 0;
          for (int index : step.query().order()) statement.setString(++place, values.get(index));
          return statement.execute();
        };
    leased(() -> jdbc.execute(step.query().jdbc(), run));
  }

  private List<World> read(int count, Draws draws) {
    String sql = "SELECT id, randomNumber FROM world WHERE id = ?";
    return IntStream.range(0, count)
        .mapToObj(at -> leased(() -> jdbc.queryForObject(sql, WORLD, Tables.idToRead(draws, at))))
        .toList();
  }

  private void writeLine(HttpServletResponse response, World world) {
    counters.itemsProduced.increment();
    try {
      response.getOutputStream().write(json.writeValueAsBytes(world));
      response.getOutputStream().write('\n');
    } catch (IOException clientGone) {
      throw new UncheckedIOException(clientGone);
    }
  }

  /** For work that takes one connection from the pool. */
  private <T> T leased(Supplier<T> statement) {
    long asked = System.nanoTime();
    try {
      return statement.get();
    } catch (DataAccessResourceFailureException away) {
      throw HttpError.databaseAway();
    } finally {
      usage.released(asked);
    }
  }
}
