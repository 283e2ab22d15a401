// Plays each line of standard input, a pipeline and a script as cases.py writes them, in virtual
// time, and prints a line of the signals. player.cpp does the same with Flux.

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Predicate;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.test.scheduler.VirtualTimeScheduler;

public final class Player implements CoreSubscriber<Integer> {
  private final VirtualTimeScheduler clock = VirtualTimeScheduler.create();
  private final StringBuilder out = new StringBuilder();
  private final Differences known = new Differences(name -> out.append('~').append(name).append(' '));
  private final Scanner in;
  private Subscription subscription;
  private long first;
  private boolean refills;
  private boolean cancelled;

  private Player(String line) {
    in = new Scanner(line);
  }

  public static void main(String[] arguments) {
    Hooks.onErrorDropped(error -> {});
    new BufferedReader(new InputStreamReader(System.in))
        .lines()
        .forEach(line -> System.out.println(new Player(line).play()));
  }

  private String play() {
    Flux<Integer> pipeline = read();
    for (; in.hasNext(); out.append("| ")) {
      String step = in.next();
      long n = Long.parseLong(in.next());
      // Inside a task, so that the tasks that it posts run after it and not within it.
      clock.schedule(() -> act(pipeline, step, n));
      if (step.equals("wait")) clock.advanceTimeBy(Duration.ofMillis(n));
    }
    return out.toString();
  }

  private void act(Flux<Integer> pipeline, String step, long n) {
    switch (step) {
      case "subscribe" -> {
        first = n;
        pipeline.subscribe(this);
      }
      case "request" -> subscription.request(n);
      case "refill" -> refills = true;
      case "cancel" -> {
        cancelled = true;
        subscription.cancel();
      }
      default -> {}
    }
  }

  private static int mix(int a, int b) {
    return (31 * a + b) % 1000;
  }

  private static int digest(List<Integer> list) {
    return list.stream().reduce(1, Player::mix);
  }

  /** Each publisher is hidden from the next, as a Flux<T> is. */
  private Flux<Integer> read() {
    String name = in.next();
    int a = Integer.parseInt(in.next());
    int b = Integer.parseInt(in.next());
    Duration time = Duration.ofMillis(Integer.parseInt(in.next()));
    return (switch (in.next()) {
          case "0" -> source(name, a, b, time);
          case "1" -> transform(name, read(), a, b, time);
          default -> combine(name, read(), read(), a, b, time);
        })
        .hide();
  }

  private Flux<Integer> source(String name, int a, int b, Duration time) {
    return switch (name) {
      case "range" -> Flux.range(a, b);
      case "just" -> Flux.just(a);
      case "empty" -> Flux.empty();
      case "never" -> Flux.never();
      case "error" -> Flux.error(new RuntimeException("boom"));
      case "delay" -> Mono.delay(time, clock).map(x -> a).flux();
      case "interval" -> Flux.interval(time, clock).map(Long::intValue).take(b);
      case "context" -> Flux.deferContextual(c -> Flux.just(c.getOrDefault("key", 0)));
      default -> throw new IllegalArgumentException("no source " + name);
    };
  }

  private Flux<Integer> transform(String name, Flux<Integer> in, int a, int b, Duration time) {
    Predicate<Integer> hit = x -> x % (a + 1) == 0;
    return switch (name) {
      case "map" -> in.map(x -> mix(x, a));
      case "throw" -> in.map(x -> {
        if (x % 7 == a) throw new RuntimeException("thrown");
        return x;
      });
      case "filter" -> in.filter(hit.negate());
      case "take" -> in.take(b);
      case "take_while" -> in.takeWhile(hit.negate());
      case "take_until" -> in.takeUntil(hit);
      case "take_last" -> Differences.takeLast(in, b);
      case "take_time" -> in.take(time, clock);
      case "skip" -> in.skip(b);
      case "skip_time" -> in.skip(time, clock);
      case "next" -> in.next().flux();
      case "distinct" -> in.distinct(x -> x % (a + 1));
      case "distinct_until_changed" -> in.distinctUntilChanged(hit::test);
      case "sort" -> in.sort();
      case "scan" -> in.scan(Player::mix);
      case "scan_seeded" -> in.scan(a, Player::mix);
      case "reduce" -> in.reduce(Player::mix).flux();
      case "count" -> in.count().map(Long::intValue).flux();
      case "all" -> in.all(hit.negate()).map(yes -> yes ? 1 : 0).flux();
      case "any" -> in.any(hit).map(yes -> yes ? 1 : 0).flux();
      case "collect" -> in.collect(ArrayList<Integer>::new, List::add).map(Player::digest).flux();
      case "buffer" -> in.buffer(a).map(Player::digest);
      case "buffer_timeout" ->
          in.bufferTimeout(a, time, clock).map(Player::digest).onBackpressureBuffer();
      case "window" -> flattened(in.window(a));
      case "group_by" -> flattened(in.groupBy(hit::test));
      case "flat_map_iterable" -> 
          known.errorFirst(in, x -> x % 3, f -> f.flatMapIterable(x -> Collections.nCopies(x % 3, x)));
      case "start_with" -> in.startWith(a, b);
      case "default_if_empty" -> in.defaultIfEmpty(a);
      case "on_error_return" -> in.onErrorReturn(a);
      case "retry" -> in.retry(a % 3);
      case "repeat" -> in.repeat(a % 3);
      case "timeout" -> in.timeout(time, clock);
      case "delay_elements" -> Differences.demandFirst(in, f -> f.delayElements(time, clock));
      case "sample" -> known.beyondDemand(in.sample(Flux.interval(time, clock)));
      case "on_backpressure_buffer" -> in.onBackpressureBuffer();
      case "on_backpressure_drop" -> in.onBackpressureDrop();
      case "on_backpressure_latest" -> known.errorFirst(in, x -> 1, Flux::onBackpressureLatest);
      case "limit_rate" -> in.limitRate(a);
      case "publish_on" -> in.publishOn(clock, a);
      case "subscribe_on" -> in.subscribeOn(clock);
      case "share" -> shared(known.share(in), b, time);
      case "cache" -> shared(in.cache(), b, time);
      case "replay" -> shared(in.replay(a).autoConnect(), b, time);
      case "context_write" -> in.contextWrite(c -> c.put("key", mix(c.getOrDefault("key", 0), a)));
      default -> throw new IllegalArgumentException("no operator " + name);
    };
  }

  private Flux<Integer> combine(
      String name, Flux<Integer> in, Flux<Integer> other, int a, int b, Duration time) {
    Function<Integer, Flux<Integer>> inner = x -> other.map(y -> mix(x, y));
    return switch (name) {
      case "concat" -> Flux.concat(in, other);
      case "merge" -> known.flatMap(Flux.just(in, other), Function.identity(), 2, 32);
      case "zip" -> Flux.zip(in, other, Player::mix);
      case "combine_latest" -> Flux.combineLatest(in, other, Player::mix);
      case "first" -> Flux.firstWithSignal(in, other);
      case "then" -> in.thenMany(other);
      case "switch_if_empty" -> in.switchIfEmpty(other);
      case "on_error_resume" -> in.onErrorResume(error -> other);
      case "timeout_fallback" -> in.timeout(time, other, clock);
      case "flat_map" -> known.flatMap(in, inner, a, b + 1);
      case "flat_map_sequential" -> known.flatMapSequential(in, inner, a, b + 1);
      case "concat_map" -> Differences.demandFirst(in, f -> f.concatMap(inner));
      case "switch_map" -> in.switchMap(inner::apply);
      case "using_when" -> Differences.silentAfterCancel(
          Flux.usingWhen(in.next(), inner, x -> Mono.delay(time, clock)));
      default -> throw new IllegalArgumentException("no combination " + name);
    };
  }

  /** For an odd b, a second subscriber comes later. */
  private Flux<Integer> shared(Flux<Integer> in, int b, Duration time) {
    if (b % 2 == 0) return in;
    return Flux.zip(in.hide(), Mono.delay(time, clock).thenMany(in).hide(), Player::mix);
  }

  /** Each part's items, summed up as they come. */
  private Flux<Integer> flattened(Flux<? extends Flux<Integer>> parts) {
    return known.flatMap(parts.hide(), part -> part.scan(Player::mix), 256, 32);
  }

  /** Reactive Streams allows signals after a cancel, and Flux sends none. */
  private void note(Object signal) {
    if (cancelled) return;
    out.append(signal).append('@').append(clock.now(TimeUnit.MILLISECONDS)).append(' ');
  }

  @Override
  public void onSubscribe(Subscription given) {
    subscription = given;
    if (first != 0) given.request(first);
  }

  @Override
  public void onNext(Integer item) {
    note(item);
    if (refills) subscription.request(1);
  }

  @Override
  public void onError(Throwable error) {
    if (error instanceof TimeoutException) note("timeout");
    else note(Exceptions.isOverflow(error) ? "overflow" : error.getMessage());
  }

  @Override
  public void onComplete() {
    note("complete");
  }
}
