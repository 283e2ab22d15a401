import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.FlowableSubscriber;
import io.reactivex.rxjava3.internal.schedulers.SingleScheduler;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.reactivestreams.Subscription;

/**
 * The pipelines of bench/peer.cpp, in RxJava. Change both or neither.
 *
 * <p>{@code java RxPeer CASE} prints "ready". For each line of input, a number of seconds, it runs
 * the pipeline that long and prints the source items per second. The input is boxed beforehand and
 * the sum is a primitive, so that RxJava pays for no boxing but that of the pipeline's own results.
 */
public final class RxPeer {
  private static final int ITEMS = 100_000;
  private static final long SUM = (long) ITEMS * (ITEMS - 1) / 2;
  private static final Integer[] INPUT = IntStream.range(0, ITEMS).boxed().toArray(Integer[]::new);

  private record Case(Flowable<Integer> pipeline, long checksum) {}

  /** In an erased case, hide() stands where Flux has its type erased: both stop fusion. */
  private static Case named(String name) {
    boolean erased = name.endsWith("_erased");
    UnaryOperator<Flowable<Integer>> wrap = erased ? Flowable::hide : UnaryOperator.identity();
    Flowable<Integer> in = wrap.apply(Flowable.fromArray(INPUT));
    return switch (name.replace("_erased", "")) {
      case "map_filter" -> new Case(
          in.map(x -> x * 3).filter(x -> x % 2 == 0), 3L * (ITEMS / 2) * (ITEMS / 2 - 1));
      case "flat_map_one" -> new Case(in.flatMap(x -> wrap.apply(Flowable.just(x)), 256), SUM);
      case "flat_map_two" -> new Case(
          in.flatMap(x -> wrap.apply(Flowable.range(x, 2)), 256), 2 * SUM + ITEMS);
      case "concat_map" -> new Case(
          in.concatMap(x -> wrap.apply(Flowable.range(x, 2))), 2 * SUM + ITEMS);
      case "zip" -> new Case(Flowable.zip(in, in, Integer::sum), 2 * SUM);
      case "merge" -> new Case(
          Flowable.merge(wrap.apply(part(0, ITEMS / 2)), wrap.apply(part(ITEMS / 2, ITEMS))), SUM);
      case "flat_map_async" -> new Case(
          in.flatMap(x -> Flowable.just(x).subscribeOn(Schedulers.computation()), 256), SUM);
      case "hand_over" -> {
        Flowable<Integer> source = erased ? in : in.subscribeOn(new SingleScheduler());
        yield new Case(source.observeOn(Schedulers.single(), false, 256), SUM);
      }
      default -> throw new IllegalArgumentException("no such case: " + name);
    };
  }

  private static Flowable<Integer> part(int from, int to) {
    return Flowable.fromArray(Arrays.copyOfRange(INPUT, from, to));
  }

  private static final class Total implements FlowableSubscriber<Integer> {
    private final CompletableFuture<Long> result = new CompletableFuture<>();
    private long sum;

    @Override
    public void onSubscribe(Subscription subscription) {
      subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(Integer item) {
      sum += item;
    }

    @Override
    public void onError(Throwable error) {
      result.completeExceptionally(error);
    }

    @Override
    public void onComplete() {
      result.complete(sum);
    }
  }

  private static double itemsPerSecond(Case timed, double seconds) {
    long start = System.nanoTime();
    long items = 0;
    double elapsed;
    do {
      Total total = new Total();
      timed.pipeline().subscribe(total);
      if (total.result.join() != timed.checksum()) {
        throw new IllegalStateException("the result is wrong");
      }
      items += ITEMS;
      elapsed = (System.nanoTime() - start) / 1e9;
    } while (elapsed < seconds);
    return items / elapsed;
  }

  public static void main(String[] arguments) throws Exception {
    Case timed = named(arguments[0]);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    System.out.println("ready");
    for (String line; (line = input.readLine()) != null; ) {
      System.out.println(itemsPerSecond(timed, Double.parseDouble(line)));
    }
  }
}
