package tandem.spring.reactive;

import io.netty.handler.codec.DateFormatter;
import io.netty.util.concurrent.EventExecutor;
import java.util.Date;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.context.annotation.Profile;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;
import reactor.netty.http.HttpResources;
import reactor.netty.http.server.HttpServer;
import reactor.netty.resources.LoopResources;
import tandem.spring.Counters;
import tandem.spring.Settings;

/** The settings of Netty that have no property, its counters, and the headers that Tomcat sends. */
@Component
@Profile("reactive")
@Order(Ordered.HIGHEST_PRECEDENCE)
class NettyServer implements NettyServerCustomizer, WebFilter, Counters.OfServer {
  private static final long TICK = TimeUnit.MILLISECONDS.toNanos(50);

  private final Settings settings;
  private final Counters counters;
  private final LongAdder connections = new LongAdder();
  private final LongAdder lagSamples = new LongAdder();
  private final LongAdder lag = new LongAdder();
  private int loops;
  private volatile String date = DateFormatter.format(new Date());

  NettyServer(Settings settings, Counters counters) {
    this.settings = settings;
    this.counters = counters;
  }

  @Override
  public HttpServer apply(HttpServer server) {
    for (EventExecutor loop : HttpResources.get().onServer(LoopResources.DEFAULT_NATIVE)) {
      loops++;
      tick(loop);
    }
    return server
        .http2Settings(http2 -> http2.maxConcurrentStreams(settings.maxStreams()))
        .doOnChannelInit(
            (observer, channel, address) -> {
              connections.increment();
              channel.closeFuture().addListener(closed -> connections.decrement());
            });
  }

  private void tick(EventExecutor loop) {
    long due = System.nanoTime() + TICK;
    Runnable measure =
        () -> {
          lag.add(Math.max(0, System.nanoTime() - due));
          lagSamples.increment();
          date = DateFormatter.format(new Date());
          tick(loop);
        };
    loop.schedule(measure, TICK, TimeUnit.NANOSECONDS);
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    HttpHeaders headers = exchange.getResponse().getHeaders();
    headers.set(HttpHeaders.SERVER, "tandem");
    headers.set(HttpHeaders.DATE, date);
    if ("/stats".equals(exchange.getRequest().getPath().value())) return chain.filter(exchange);
    return chain
        .filter(exchange)
        .doFinally(
            end -> (end == SignalType.CANCEL ? counters.cancelled : counters.requests).increment());
  }

  @Override
  public void addTo(Map<String, Object> stats) {
    stats.put("connections", connections.sum());
    stats.put("offload_pool", settings.offloadPool());
    stats.put("loops", loops);
    stats.put("loop_lag_samples", lagSamples.sum());
    stats.put("loop_lag_us", lag.sum() / 1000);
  }
}
