package tandem.spring.blocking;

import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hc.client5.http.classic.HttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.springframework.context.annotation.Profile;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;
import tandem.spring.Draws;
import tandem.spring.Settings;
import tandem.spring.Step;
import tandem.spring.UpstreamCall;
import tandem.spring.Work;

/** Call steps, with RestClient on Apache HttpClient. */
@Component
@Profile("blocking")
class BlockingUpstream {
  private final Settings settings;
  private final HttpClient connections;
  private final RestClient.Builder builder;
  private final Map<Long, RestClient> byTimeout = new ConcurrentHashMap<>();

  BlockingUpstream(Settings settings, RestClient.Builder builder) {
    this.settings = settings;
    this.builder = builder;
    // The default is 5 connections to one host, and a retry that the scenario did not ask for.
    int most = Objects.requireNonNullElse(settings.clientConnections(), Integer.MAX_VALUE);
    var pool = PoolingHttpClientConnectionManagerBuilder.create();
    this.connections =
        HttpClients.custom()
            .setConnectionManager(pool.setMaxConnTotal(most).setMaxConnPerRoute(most).build())
            .disableAutomaticRetries()
            .build();
  }

  void call(Step step, Draws draws) {
    var requests = new UpstreamCall(settings, step, draws);
    try {
      while (ask(requests, step.call()) == UpstreamCall.RUNNING) Work.sleep(step.call().poll());
    } catch (RestClientException failure) {
      if (step.call().fallback()) return;
      throw UpstreamCall.failure(failure.contains(SocketTimeoutException.class));
    }
  }

  private int ask(UpstreamCall requests, Step.Call call) {
    RestClient client = byTimeout.computeIfAbsent(call.timeout(), this::clientWith);
    for (int left = call.retries(); ; left--) {
      try {
        var reply = client.get().uri(requests.next()).retrieve().toBodilessEntity();
        return reply.getStatusCode().value();
      } catch (RestClientException failure) {
        if (left == 0) throw failure;
      }
    }
  }

  private RestClient clientWith(long timeout) {
    var factory = new HttpComponentsClientHttpRequestFactory(connections);
    // It counts whole milliseconds, and takes 0 for no timeout.
    factory.setReadTimeout(Duration.ofNanos(timeout + 999_999));
    return builder.clone().requestFactory(factory).build();
  }
}
