package tandem.spring;

import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The numbers that the built-in routes take. One outside its limits is an HttpError. */
public final class Parameters {
  public static final long LONGEST_WAIT_MS = 3_600_000;
  public static final long MOST_BYTES = 1L << 40;

  private Parameters() {}

  /** Of {@code /stream}, and of a stream step. */
  public record Events(long items, long interval, long size) {
    public static Events of(Map<String, String> query) {
      long items = number(query, "items", 10, Long.MAX_VALUE);
      return new Events(
          items == 0 ? Long.MAX_VALUE : items,
          TimeUnit.MILLISECONDS.toNanos(number(query, "interval_ms", 0, LONGEST_WAIT_MS)),
          number(query, "size", 16, 1 << 20));
    }

    public static Events of(Step step) {
      return new Events(step.count(), step.interval(), step.size());
    }
  }

  /** Of {@code /backend}. With a size of 0, the body is the number. */
  public record Upstream(long micros, int status, long size) {
    public static Upstream of(Map<String, String> query) {
      int status = (int) number(query, "status", 200, 599);
      if (status < 200) throw new HttpError(400, "status must be from 200 to 599");
      return new Upstream(
          number(query, "us", 0, LONGEST_WAIT_MS * 1000),
          status,
          number(query, "size", 0, MOST_BYTES));
    }
  }

  public static long number(Map<String, String> query, String name, long usual, long most) {
    String text = query.get(name);
    return text == null || text.isEmpty() ? usual : number(name, text, most);
  }

  public static long number(String name, String text, long most) {
    long number;
    try {
      number = Character.isDigit(text.charAt(0)) ? Long.parseLong(text) : -1;
    } catch (NumberFormatException notANumber) {
      number = -1;
    }
    if (number >= 0 && number <= most) return number;
    throw new HttpError(400, name + " must be a whole number from 0 to " + most);
  }
}
