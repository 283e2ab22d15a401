package tandem.spring;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import reactor.core.scheduler.Schedulers;

/** What steps do apart from waiting. Both interpreters call it, so they differ only in that. */
@Component
public class Work {
  public static final int LARGEST_PART = 64 << 10;

  /** An echo gathers this much before it answers: many clients read only once they have sent. */
  public static final int MOST_GATHERED = 16 << 20;

  private static final int ALPHABET = 26;
  private static final long LONGEST_OWN_STEP = 10_000;
  private static final byte[] LETTERS =
      "abcdefghijklmnopqrstuvwxyz"
          .repeat(LARGEST_PART / ALPHABET + 2)
          .getBytes(StandardCharsets.US_ASCII);
  private static final byte[] OPENING = "data: ".getBytes(StandardCharsets.US_ASCII);
  private static final byte[] CLOSING = {'\n', '\n'};
  private static final int LARGEST_WHOLE_EVENT = 16 << 10;

  private final Settings settings;
  private final Counters counters;
  private final AtomicLong drawn = new AtomicLong();

  Work(Settings settings, Counters counters) {
    this.settings = settings;
    this.counters = counters;
  }

  /** The nth request gets the same in every model. */
  public Draws nextDraws() {
    return Draws.of(settings.seed(), drawn.getAndIncrement());
  }

  /**
   * Uses this much CPU time. A virtual thread has no CPU clock, so it adds up the steps between
   * readings of the wall clock. A long step is time that another thread had.
   */
  public static void compute(long nanos) {
    long last = System.nanoTime();
    long left = nanos;
    while (left > 0) {
      long now = System.nanoTime();
      left -= Math.min(now - last, LONGEST_OWN_STEP);
      last = now;
    }
  }

  /** Before Java 21, Thread.sleep rounds to milliseconds. */
  public static void sleep(long nanos) {
    long end = System.nanoTime() + nanos;
    for (long left = nanos; left > 0; left = end - System.nanoTime()) LockSupport.parkNanos(left);
  }

  public void trace(Step step, Draws draws) {
    if (!settings.trace()) return;
    System.err.printf(
        "trace: request %d step %s on %s thread %s%n",
        draws.request() + 1,
        step.kind().name().toLowerCase(Locale.ROOT),
        Schedulers.isInNonBlockingThread() ? "loop" : "worker",
        Thread.currentThread().getName());
  }

  public static long partsOf(long size) {
    return (size + LARGEST_PART - 1) / LARGEST_PART;
  }

  /** One of the parts of so many bytes of the alphabet. Its array is shared. */
  public static ByteBuffer part(long size, long index) {
    long offset = index * LARGEST_PART;
    return ByteBuffer.wrap(
        LETTERS, (int) (offset % ALPHABET), (int) Math.min(size - offset, LARGEST_PART));
  }

  /** For a size of at most one part. */
  public static ResponseEntity<byte[]> reply(long size) {
    byte[] body = new byte[(int) size];
    part(size, 0).get(body);
    return ResponseEntity.ok().contentType(MediaType.APPLICATION_OCTET_STREAM).body(body);
  }

  /** A large event is made in parts, so that a client that stalls never holds the whole of one. */
  public static long partsOfEvent(long size) {
    return size <= LARGEST_WHOLE_EVENT ? 1 : 2 + partsOf(size);
  }

  public ByteBuffer eventPart(long size, long index) {
    if (index == 0) counters.itemsProduced.increment();
    if (size > LARGEST_WHOLE_EVENT) {
      if (index == 0) return ByteBuffer.wrap(OPENING);
      return index <= partsOf(size) ? part(size, index - 1) : ByteBuffer.wrap(CLOSING);
    }
    return ByteBuffer.allocate(OPENING.length + (int) size + CLOSING.length)
        .put(OPENING)
        .put(part(size, 0))
        .put(CLOSING)
        .flip();
  }
}
