import com.google.gson.Gson;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** What Tandem's built-in routes mean. Both servers use it, so they do the same work. */
final class Routes {
  static final String TEXT = "text/plain";
  static final String JSON = "application/json";
  static final String BINARY = "application/octet-stream";
  static final String EVENTS = "text/event-stream";

  static final LongAdder requests = new LongAdder();
  static final LongAdder itemsProduced = new LongAdder();

  private static final long MAX_WAIT_MS = 3_600_000;
  private static final long MAX_CPU_US = 10_000_000;
  private static final long MAX_BYTES = 1L << 40;
  private static final long MAX_EVENT_BYTES = 1 << 20;

  private static final Reply HELLO = new Whole(200, TEXT, ascii("Hello, World!"));
  private static final byte[] LETTERS = ascii("abcdefghijklmnopqrstuvwxyz".repeat(2500));
  private static final Gson GSON = new Gson();
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  sealed interface Reply {}

  record Whole(int status, String type, byte[] body) implements Reply {}

  record Delayed(long milliseconds, Whole reply) implements Reply {}

  /** {@code length} bytes, sent by repeating {@code block}. */
  record Bytes(long length, byte[] block) implements Reply {}

  /** Endless when {@code items} is 0. */
  record Events(long items, long intervalMs, byte[] event) implements Reply {}

  record Echo() implements Reply {}

  private Routes() {}

  /** {@code query} gives a parameter's value, or null. */
  static Reply answer(String method, String path, Function<String, String> query) {
    boolean reads = method.equals("GET") || method.equals("HEAD");
    if (reads && path.equals("/stats")) {
      return stats();
    }
    requests.increment();
    if (path.equals("/echo")) {
      return method.equals("POST") ? new Echo() : text(405, "Method Not Allowed");
    }
    try {
      return reads ? get(path, query) : text(405, "Method Not Allowed");
    } catch (NumberFormatException e) {
      return text(400, "Bad Request");
    }
  }

  /** The value after {@code name} on the command line. */
  static int option(String[] arguments, String name, int otherwise) {
    int at = List.of(arguments).indexOf(name);
    return at < 0 ? otherwise : Integer.parseInt(arguments[at + 1]);
  }

  static Whole text(int status, Object body) {
    return new Whole(status, TEXT, ascii(body.toString()));
  }

  private static Reply get(String path, Function<String, String> query) {
    if (path.equals("/plaintext")) {
      return HELLO;
    }
    int slash = path.lastIndexOf('/');
    String last = path.substring(slash + 1);
    return switch (slash > 0 ? path.substring(0, slash + 1) : path) {
      case "/json" -> json(Map.of("message", "Hello, World!"));
      case "/delay/" -> delayed(number(last, MAX_WAIT_MS));
      case "/cpu/" -> compute(number(last, MAX_CPU_US));
      case "/bytes/" -> new Bytes(number(last, MAX_BYTES), LETTERS);
      case "/stream" -> events(query);
      default -> text(404, "Not Found");
    };
  }

  private static Reply delayed(long milliseconds) {
    return new Delayed(milliseconds, text(200, milliseconds));
  }

  /** Counts the thread's own CPU time: by the wall clock, preempted threads would work less. */
  private static Reply compute(long microseconds) {
    long end = THREADS.getCurrentThreadCpuTime() + microseconds * 1000;
    while (THREADS.getCurrentThreadCpuTime() < end) {
      for (long until = System.nanoTime() + 2000; System.nanoTime() < until; ) {
        Thread.onSpinWait();
      }
    }
    return text(200, microseconds);
  }

  private static Reply events(Function<String, String> query) {
    int size = (int) parameter(query.apply("size"), 16, MAX_EVENT_BYTES);
    String data = "abcdefghijklmnopqrstuvwxyz".repeat(size / 26 + 1).substring(0, size);
    return new Events(
        parameter(query.apply("items"), 10, Long.MAX_VALUE),
        parameter(query.apply("interval_ms"), 0, MAX_WAIT_MS),
        ascii("data: " + data + "\n\n"));
  }

  private static Reply stats() {
    return json(
        Map.of(
            "requests", requests.sum(),
            "items_produced", itemsProduced.sum(),
            "threads", THREADS.getThreadCount()));
  }

  private static Reply json(Map<String, ?> value) {
    return new Whole(200, JSON, ascii(GSON.toJson(value)));
  }

  private static long parameter(String text, long otherwise, long most) {
    return text == null ? otherwise : number(text, most);
  }

  private static long number(String text, long most) {
    long value = Long.parseLong(text);
    if (value < 0 || value > most) {
      throw new NumberFormatException(text);
    }
    return value;
  }

  private static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }
}
