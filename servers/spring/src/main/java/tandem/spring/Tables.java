package tandem.spring;

import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.util.HtmlUtils;

/** What the database routes do apart from waiting. */
public final class Tables {
  public static final String FORTUNES = "SELECT id, message FROM fortune";

  /** Takes the placeholder of the count. In FROM, the whole series would precede the first row. */
  public static final String SERIES =
      "SELECT id, id * 7919 %% 10000 + 1 FROM (SELECT generate_series(1, %s) AS id) s";

  /** How many rows a driver fetches at a time. By default JDBC would fetch all. */
  public static final int FETCH_SIZE = 1000;

  private static final MediaType HTML = MediaType.valueOf("text/html; charset=utf-8");

  private Tables() {}

  public record World(long id, long randomNumber) {
    public World renumbered(Draws draws, long index) {
      return new World(id, number(draws.fork(1).fork(index)));
    }
  }

  public record Fortune(int id, String message) {}

  public static int idToRead(Draws draws, long index) {
    return number(draws.fork(0).fork(index));
  }

  private static int number(Draws draws) {
    return (int) Long.remainderUnsigned(draws.bits(), 10_000) + 1;
  }

  /** Clamped to 1..500, and 1 where it is missing or no whole number. */
  public static int queries(Map<String, String> query) {
    try {
      var count = new BigInteger(query.getOrDefault("queries", "1"));
      return count.max(BigInteger.ONE).min(BigInteger.valueOf(500)).intValue();
    } catch (NumberFormatException notANumber) {
      return 1;
    }
  }

  public static long rows(Map<String, String> query) {
    return Parameters.number(query, "count", 1_000_000, 1_000_000_000);
  }

  public static ResponseEntity<String> page(List<Fortune> fortunes) {
    var page =
        new StringBuilder(
            "<!DOCTYPE html><html><head><title>Fortunes</title></head><body><table>"
                + "<tr><th>id</th><th>message</th></tr>");
    var added = new Fortune(0, "Additional fortune added at request time.");
    Stream.concat(fortunes.stream(), Stream.of(added))
        .sorted(Comparator.comparing(Fortune::message))
        .forEach(
            each -> {
              String text = HtmlUtils.htmlEscape(each.message(), "UTF-8");
              page.append("<tr><td>").append(each.id()).append("</td><td>");
              page.append(text.replace("&#39;", "&apos;")).append("</td></tr>");
            });
    return CommonRoutes.ok(HTML, page.append("</table></body></html>").toString());
  }
}
