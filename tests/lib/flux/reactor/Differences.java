// The differences that docs/flux.md lists. Each is either taken out of Reactor's operator, or
// reported at the moment that it arises, up to which the signals must still agree.

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

record Differences(Consumer<String> report) {
  /** Reports an error while items wait, and a choice among those of several inner publishers. */
  <T> Flux<Integer> flatMap(
      Flux<T> in, Function<? super T, Flux<Integer>> inner, int concurrency, int prefetch) {
    return Flux.defer(() -> {
      var waiting = new ArrayDeque<Object>();
      Function<T, Flux<Integer>> watched = item -> {
        Object owner = new Object();
        return inner.apply(item).hide().doOnNext(x -> waiting.add(owner));
      };
      return in.hide().flatMap(watched, concurrency, prefetch).doOnNext(x -> {
        if (waiting.stream().distinct().count() > 1) report.accept("turns");
        waiting.poll();
      }).doOnError(error -> {
        if (!waiting.isEmpty()) report.accept("error");
      });
    });
  }

  /** Reports an error while items wait. */
  Flux<Integer> flatMapSequential(
      Flux<Integer> in, Function<Integer, Flux<Integer>> inner, int concurrency, int prefetch) {
    return Flux.defer(() -> {
      long[] waiting = {0};
      return in.flatMapSequential(
              item -> inner.apply(item).doOnNext(x -> ++waiting[0]), concurrency, prefetch)
          .doOnNext(x -> --waiting[0])
          .doOnError(error -> {
            if (waiting[0] > 0) report.accept("error");
          });
    });
  }

  /** Reports an error that overtakes items, of which each of the source's gives `results`. */
  Flux<Integer> errorFirst(
      Flux<Integer> in, IntUnaryOperator results, UnaryOperator<Flux<Integer>> operator) {
    return Flux.defer(() -> {
      long[] due = {0};
      var out = new Tap();
      return out.on(operator.apply(in.doOnNext(x -> due[0] += results.applyAsInt(x))))
          .doOnError(error -> {
            if (due[0] > out.given) report.accept("error");
          });
    });
  }

  /** Reports a subscriber that holds up others, and a new one or an error amid the items. */
  Flux<Integer> share(Flux<Integer> in) {
    long[] waiting = {0};
    List<Tap> everyone = new ArrayList<>();
    List<Tap> subscribers = new ArrayList<>();
    Consumer<String> ifWaiting = name -> {
      if (waiting[0] > 0) report.accept(name);
    };
    Flux<Integer> shared = in.doOnSubscribe(subscription -> waiting[0] = 0)
        .doOnNext(x -> {
          boolean heldUp = subscribers.stream().anyMatch(out -> out.given == out.asked);
          if (heldUp && subscribers.size() > 1) report.accept("share");
          waiting[0] += subscribers.size();
        })
        .doOnError(error -> ifWaiting.accept("error"))
        .share();
    return Flux.defer(() -> {
      var out = new Tap();
      if (!subscribers.isEmpty()) ifWaiting.accept("share");
      if (everyone.stream().anyMatch(other -> other.inOnNext)) report.accept("share");
      everyone.add(out);
      subscribers.add(out);
      return out.on(shared)
          .doOnNext(x -> --waiting[0])
          .doOnTerminate(() -> subscribers.remove(out))
          .doOnCancel(() -> subscribers.remove(out));
    });
  }

  /** Reports an item that nobody has asked for. */
  Flux<Integer> beyondDemand(Flux<Integer> in) {
    return Flux.defer(() -> {
      var out = new Tap();
      return out.on(in).doOnNext(x -> {
        if (out.given > out.asked) report.accept("demand");
      });
    });
  }

  /** The operator takes note of its first demand before its source hears of it. */
  static Flux<Integer> demandFirst(Flux<Integer> in, UnaryOperator<Flux<Integer>> operator) {
    return Flux.defer(() -> {
      var source = new Tap();
      var out = new Tap();
      source.holding = true;
      out.afterRequest = source::release;
      return out.on(operator.apply(source.on(in)));
    });
  }

  /** Asks at once for any count. */
  static Flux<Integer> takeLast(Flux<Integer> in, int count) {
    return count == 1 ? in.takeLast(2).takeLast(1) : in.takeLast(count);
  }

  static Flux<Integer> silentAfterCancel(Flux<Integer> in) {
    return Flux.defer(() -> {
      var out = new Tap();
      return out.on(in).onErrorResume(error -> out.cancelled, error -> Flux.never());
    });
  }

  /** Watches one subscription, and may hold its requests back. */
  private static final class Tap implements CoreSubscriber<Integer>, Subscription {
    long asked;
    long given;
    boolean cancelled;
    boolean holding;
    boolean inOnNext;
    Runnable afterRequest = () -> {};
    private CoreSubscriber<? super Integer> downstream;
    private Subscription upstream;

    Flux<Integer> on(Flux<Integer> in) {
      return in.hide().transform(Operators.<Integer, Integer>lift((source, subscriber) -> {
        downstream = subscriber;
        return this;
      }));
    }

    void release() {
      if (!holding) return;
      holding = false;
      if (asked > 0) upstream.request(asked);
    }

    @Override
    public void request(long n) {
      asked = Operators.addCap(asked, n);
      if (!holding) upstream.request(n);
      afterRequest.run();
    }

    @Override
    public void cancel() {
      cancelled = true;
      upstream.cancel();
    }

    @Override
    public Context currentContext() {
      return downstream.currentContext();
    }

    @Override
    public void onSubscribe(Subscription subscription) {
      upstream = subscription;
      downstream.onSubscribe(this);
    }

    @Override
    public void onNext(Integer item) {
      ++given;
      inOnNext = true;
      downstream.onNext(item);
      inOnNext = false;
    }

    @Override
    public void onError(Throwable error) {
      downstream.onError(error);
    }

    @Override
    public void onComplete() {
      downstream.onComplete();
    }
  }
}
