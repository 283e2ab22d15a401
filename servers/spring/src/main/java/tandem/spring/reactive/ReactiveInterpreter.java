package tandem.spring.reactive;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.springframework.context.annotation.Profile;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.pool.Pool;
import reactor.pool.PoolBuilder;
import tandem.spring.Counters;
import tandem.spring.Draws;
import tandem.spring.HttpError;
import tandem.spring.Parameters.Events;
import tandem.spring.Settings;
import tandem.spring.Step;
import tandem.spring.Work;

/** Runs a route's steps as a pipeline. BlockingInterpreter is its twin. */
@Component
@Profile("reactive")
class ReactiveInterpreter {
  private final Work work;
  private final ReactiveUpstream upstream;
  private final Optional<R2dbcRoutes> database;
  private final List<Resource> resources;
  private final Scheduler offload;

  private record Resource(Pool<Object> units, Counters.Usage usage) {}

  ReactiveInterpreter(
      Settings settings,
      Work work,
      Counters counters,
      ReactiveUpstream upstream,
      Optional<R2dbcRoutes> database) {
    this.work = work;
    this.upstream = upstream;
    this.database = database;
    this.resources =
        settings.resources().stream()
            .map(each -> new Resource(unitsOf(each), counters.usageOf(each)))
            .toList();
    // The shared boundedElastic stops at ten threads a CPU.
    int threads = Objects.requireNonNullElse(settings.offloadPool(), Integer.MAX_VALUE);
    this.offload = Schedulers.newBoundedElastic(threads, Integer.MAX_VALUE, "offload");
  }

  private static Pool<Object> unitsOf(Settings.Resource resource) {
    return PoolBuilder.from(Mono.fromSupplier(Object::new))
        .sizeBetween(0, resource.size())
        .buildPool();
  }

  static Mono<Void> pause(long nanos) {
    return nanos > 0 ? Mono.delay(Duration.ofNanos(nanos)).then() : Mono.empty();
  }

  /** Flux.range counts in ints. */
  private static Flux<Long> indices(long count) {
    return Flux.fromIterable(() -> LongStream.range(0, count).iterator());
  }

  Mono<Void> runAll(List<Step> steps, Draws draws) {
    Mono<Void> all = Mono.empty();
    for (int index = 0; index < steps.size(); index++) {
      Mono<Void> next = run(steps.get(index), draws.fork(index));
      all = index == 0 ? next : all.then(next);
    }
    return all;
  }

  private Mono<Void> run(Step step, Draws draws) {
    Mono<Void> run = Mono.defer(() -> start(step, draws));
    if (step.offload()) run = run.subscribeOn(offload).publishOn(Schedulers.parallel());
    return step.fails(draws) ? run.then(Mono.error(HttpError::stepFailed)) : run;
  }

  private Mono<Void> start(Step step, Draws draws) {
    work.trace(step, draws);
    return switch (step.kind()) {
      case CPU -> Mono.fromRunnable(() -> Work.compute(draws.draw(step.time())));
      case BLOCK -> Mono.fromRunnable(() -> Work.sleep(draws.draw(step.time())));
      case WAIT -> pause(draws.draw(step.time()));
      case USE -> use(resources.get(step.resource()), draws.draw(step.time()));
      case CALL -> upstream.call(step, draws);
      case QUERY -> database.orElseThrow().query(step, draws);
      case PARALLEL ->
          Mono.when(
              IntStream.range(0, step.branches().size())
                  .mapToObj(index -> runAll(step.branches().get(index), draws.fork(index)))
                  .toList());
      case REPEAT ->
          indices(step.count()).concatMap(turn -> runAll(step.steps(), draws.fork(turn))).then();
      case REPLY, STREAM, WRITE, FLUSH -> Mono.empty();
    };
  }

  private static Mono<Void> use(Resource resource, long nanos) {
    long asked = System.nanoTime();
    Counters.Usage usage = resource.usage();
    return resource
        .units()
        .withPoolable(
            unit -> {
              usage.acquired(asked);
              Runnable release = () -> usage.released(asked);
              return pause(nanos).doOnTerminate(release).doOnCancel(release);
            })
        .then();
  }

  Flux<ByteBuffer> writeAll(List<Step> steps, Draws draws) {
    return Flux.range(0, steps.size())
        .concatMap(at -> run(steps.get(at), draws.fork(at)).thenMany(outputOf(steps.get(at))));
  }

  /** Netty flushes whenever the next part is not ready. An empty one sends the head. */
  private Flux<ByteBuffer> outputOf(Step step) {
    return switch (step.kind()) {
      case WRITE -> letters(step.size());
      case STREAM -> stream(Events.of(step));
      case FLUSH -> Flux.just(ByteBuffer.allocate(0));
      case CPU, WAIT, BLOCK, USE, CALL, QUERY, PARALLEL, REPEAT, REPLY -> Flux.empty();
    };
  }

  Flux<ByteBuffer> stream(Events events) {
    long parts = Work.partsOfEvent(events.size());
    Flux<ByteBuffer> event =
        parts == 1
            ? Mono.fromSupplier(() -> work.eventPart(events.size(), 0)).flux()
            : indices(parts).map(part -> work.eventPart(events.size(), part));
    Flux<ByteBuffer> later =
        events.interval() == 0 ? event : pause(events.interval()).thenMany(event);
    return indices(events.items()).concatMap(item -> item == 0 ? event : later);
  }

  private static Flux<ByteBuffer> letters(long size) {
    return indices(Work.partsOf(size)).map(part -> Work.part(size, part));
  }

  /** A whole reply of so many bytes, made as they are sent. */
  static Mono<Void> send(ServerHttpResponse response, long size) {
    response.getHeaders().setContentLength(size);
    return send(response, MediaType.APPLICATION_OCTET_STREAM, letters(size));
  }

  static Mono<Void> send(ServerHttpResponse response, MediaType type, Flux<ByteBuffer> parts) {
    response.getHeaders().setContentType(type);
    return response.writeWith(parts.map(response.bufferFactory()::wrap));
  }
}
