package tandem.spring.blocking;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Executor;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.AbstractProtocol;
import org.apache.coyote.UpgradeProtocol;
import org.apache.coyote.http2.Http2Protocol;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.annotation.Profile;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import tandem.spring.Counters;
import tandem.spring.Settings;

/** The settings of Tomcat that have no property, and its counters. */
@Component
@Profile("blocking")
@Order(Ordered.HIGHEST_PRECEDENCE)
class TomcatServer implements TomcatConnectorCustomizer, Filter, Counters.OfServer {
  private final Settings settings;
  private final Counters counters;
  private AbstractProtocol<?> protocol;
  private Counters.Usage workers;

  TomcatServer(Settings settings, Counters counters) {
    this.settings = settings;
    this.counters = counters;
  }

  @Override
  public void customize(Connector connector) {
    protocol = (AbstractProtocol<?>) connector.getProtocolHandler();
    for (UpgradeProtocol upgrade : protocol.findUpgradeProtocols()) {
      if (upgrade instanceof Http2Protocol http2) {
        http2.setMaxConcurrentStreams(settings.maxStreams());
        http2.setMaxConcurrentStreamExecution(settings.maxStreams()); // The default is 20.
        http2.setKeepAliveTimeout(protocol.getKeepAliveTimeout());
        http2.setReadTimeout(protocol.getConnectionTimeout());
        http2.setWriteTimeout(protocol.getConnectionTimeout());
      }
    }
  }

  /** Tomcat has made its pool by now, from Spring's properties. Virtual threads have none. */
  @EventListener(WebServerInitializedEvent.class)
  void timeWorkers() {
    if (protocol.getMaxThreads() < 0) return;
    workers = new Counters.Usage(protocol.getMaxThreads());
    Executor pool = protocol.getExecutor();
    protocol.setExecutor(
        task -> {
          long asked = System.nanoTime();
          pool.execute(
              () -> {
                workers.acquired(asked);
                try {
                  task.run();
                } finally {
                  workers.released(asked);
                }
              });
        });
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    chain.doFilter(request, response);
    if (!"/stats".equals(((HttpServletRequest) request).getRequestURI())) {
      counters.requests.increment();
    }
  }

  @Override
  public void addTo(Map<String, Object> stats) {
    // The acceptor counts the connection that it waits for.
    stats.put("connections", Math.max(0, protocol.getConnectionCount() - 1));
    stats.put("fanout_pool", settings.fanoutPool());
    if (workers == null) return;
    Map<String, Long> usage = workers.read();
    stats.put("pool", usage.get("size"));
    stats.put("queue_waits", usage.get("leases"));
    stats.put("queue_wait_us", usage.get("wait_us"));
    stats.put("worker_busy_us", usage.get("held_us"));
  }
}
