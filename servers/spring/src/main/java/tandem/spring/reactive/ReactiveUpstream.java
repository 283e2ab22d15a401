package tandem.spring.reactive;

import io.netty.handler.timeout.ReadTimeoutException;
import java.time.Duration;
import java.util.Objects;
import org.springframework.context.annotation.Profile;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.stereotype.Component;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientException;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.HttpClientRequest;
import reactor.netty.resources.ConnectionProvider;
import tandem.spring.Draws;
import tandem.spring.Settings;
import tandem.spring.Step;
import tandem.spring.UpstreamCall;

/** Call steps, with WebClient on the server's own loops. */
@Component
@Profile("reactive")
class ReactiveUpstream {
  private final Settings settings;
  private final WebClient client;

  ReactiveUpstream(Settings settings, WebClient.Builder builder) {
    this.settings = settings;
    // The default is 500 connections, and an error once 1,000 calls wait for one.
    var pool =
        ConnectionProvider.builder("upstream")
            .maxConnections(
                Objects.requireNonNullElse(settings.clientConnections(), Integer.MAX_VALUE))
            .pendingAcquireMaxCount(-1)
            .pendingAcquireTimeout(Duration.ofMinutes(3)) // As Apache HttpClient's.
            .build();
    var connections = HttpClient.create(pool).disableRetry(true);
    this.client = builder.clientConnector(new ReactorClientHttpConnector(connections)).build();
  }

  Mono<Void> call(Step step, Draws draws) {
    Step.Call call = step.call();
    var requests = new UpstreamCall(settings, step, draws);
    Mono<Integer> status = Mono.defer(() -> ask(requests, call)).retry(call.retries());
    if (call.poll() != null) {
      status =
          status
              .filter(each -> each != UpstreamCall.RUNNING)
              .repeatWhenEmpty(polls -> polls.delayElements(Duration.ofNanos(call.poll())));
    }
    return status
        .then()
        .onErrorResume(
            WebClientException.class,
            failure ->
                call.fallback()
                    ? Mono.empty()
                    : Mono.error(
                        UpstreamCall.failure(failure.contains(ReadTimeoutException.class))));
  }

  private Mono<Integer> ask(UpstreamCall requests, Step.Call call) {
    Duration timeout = Duration.ofNanos(call.timeout());
    return client
        .get()
        .uri(requests.next())
        .httpRequest(each -> each.<HttpClientRequest>getNativeRequest().responseTimeout(timeout))
        .retrieve()
        .toBodilessEntity()
        .map(reply -> reply.getStatusCode().value());
  }
}
