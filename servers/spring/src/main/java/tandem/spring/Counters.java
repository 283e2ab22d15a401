package tandem.spring;

import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.stereotype.Component;

/** The counters of {@code /stats} that both sides have. docs/servers.md says what they mean. */
@Component
public class Counters {
  public final LongAdder requests = new LongAdder();
  public final LongAdder itemsProduced = new LongAdder();
  public final LongAdder cancelled = new LongAdder();

  private final Settings settings;
  private final Map<String, Usage> resources = new LinkedHashMap<>();

  /** Those that only a side's own server can give. */
  @FunctionalInterface
  public interface OfServer {
    void addTo(Map<String, Object> stats);
  }

  /** Of a resource or a pool. Each time runs from when the unit was asked for. */
  public static class Usage {
    private final int size;
    private final LongAdder leases = new LongAdder();
    private final LongAdder waited = new LongAdder();
    private final LongAdder total = new LongAdder();

    public Usage(int size) {
      this.size = size;
    }

    public void acquired(long askedAt) {
      leases.increment();
      waited.add(System.nanoTime() - askedAt);
    }

    public void released(long askedAt) {
      total.add(System.nanoTime() - askedAt);
    }

    public Map<String, Long> read() {
      long wait = waited.sum();
      long held = Math.max(0, total.sum() - wait);
      return Map.of(
          "size",
          (long) size,
          "leases",
          leases.sum(),
          "wait_us",
          wait / 1000,
          "held_us",
          held / 1000);
    }
  }

  Counters(Settings settings) {
    this.settings = settings;
    settings.resources().forEach(each -> resources.put(each.name(), new Usage(each.size())));
  }

  public Usage usageOf(Settings.Resource resource) {
    return resources.get(resource.name());
  }

  Map<String, Object> read(OfServer server) {
    Map<String, Object> usage = new LinkedHashMap<>();
    resources.forEach((name, each) -> usage.put(name, each.read()));
    Map<String, Object> stats = new LinkedHashMap<>();
    stats.put("model", settings.model());
    stats.put("client_connections", settings.clientConnections());
    stats.put("requests", requests.sum());
    stats.put("items_produced", itemsProduced.sum());
    stats.put("shed", 0);
    stats.put("cancelled", cancelled.sum());
    stats.put("threads", ManagementFactory.getThreadMXBean().getThreadCount());
    stats.put("resources", usage);
    server.addTo(stats);
    return stats;
  }
}
