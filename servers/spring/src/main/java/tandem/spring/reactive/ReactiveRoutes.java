package tandem.spring.reactive;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.context.annotation.Profile;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tandem.spring.CommonRoutes;
import tandem.spring.Parameters;
import tandem.spring.Work;

/** The built-in routes that wait. */
@RestController
@Profile("reactive")
class ReactiveRoutes {
  private final ReactiveInterpreter interpreter;

  ReactiveRoutes(ReactiveInterpreter interpreter) {
    this.interpreter = interpreter;
  }

  @GetMapping("/delay/{ms}")
  Mono<ResponseEntity<String>> delay(@PathVariable String ms) {
    long millis = Parameters.number("ms", ms, Parameters.LONGEST_WAIT_MS);
    return ReactiveInterpreter.pause(millis * 1_000_000).thenReturn(CommonRoutes.number(millis));
  }

  @GetMapping("/backend")
  Mono<Void> backend(@RequestParam Map<String, String> query, ServerHttpResponse response) {
    var asked = Parameters.Upstream.of(query);
    response.setRawStatusCode(asked.status());
    Mono<Void> pause = ReactiveInterpreter.pause(asked.micros() * 1000);
    if (asked.size() > 0) return pause.then(ReactiveInterpreter.send(response, asked.size()));
    var number = Flux.just(StandardCharsets.US_ASCII.encode(Long.toString(asked.micros())));
    return pause.then(ReactiveInterpreter.send(response, MediaType.TEXT_PLAIN, number));
  }

  @GetMapping("/bytes/{n}")
  Mono<Void> bytes(@PathVariable String n, ServerHttpResponse response) {
    return ReactiveInterpreter.send(response, Parameters.number("n", n, Parameters.MOST_BYTES));
  }

  @PostMapping("/echo")
  Mono<Void> echo(ServerHttpRequest request, ServerHttpResponse response) {
    response.getHeaders().setContentType(MediaType.APPLICATION_OCTET_STREAM);
    long length = request.getHeaders().getContentLength();
    if (length >= 0) response.getHeaders().setContentLength(length);
    var read = new AtomicLong();
    return response.writeWith(
        request
            .getBody()
            .bufferUntil(part -> read.addAndGet(part.readableByteCount()) >= Work.MOST_GATHERED)
            .concatMapIterable(parts -> parts, 1)
            .doOnDiscard(DataBuffer.class, DataBufferUtils::release));
  }

  @GetMapping("/stream")
  Mono<Void> stream(@RequestParam Map<String, String> query, ServerHttpResponse response) {
    return ReactiveInterpreter.send(
        response, MediaType.TEXT_EVENT_STREAM, interpreter.stream(Parameters.Events.of(query)));
  }
}
