package tandem.spring.blocking;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.springframework.boot.thread.Threading;
import org.springframework.context.annotation.Profile;
import org.springframework.core.env.Environment;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import tandem.spring.Counters;
import tandem.spring.Draws;
import tandem.spring.HttpError;
import tandem.spring.Parameters.Events;
import tandem.spring.Settings;
import tandem.spring.Step;
import tandem.spring.Work;

/** Runs a route's steps as straight-line code. ReactiveInterpreter is its twin. */
@Component
@Profile("blocking")
class BlockingInterpreter {
  private final Work work;
  private final BlockingUpstream upstream;
  private final Optional<JdbcRoutes> database;
  private final List<Resource> resources;
  private final Executor fanout;

  private record Resource(Semaphore units, Counters.Usage usage) {}

  BlockingInterpreter(
      Settings settings,
      Work work,
      Counters counters,
      BlockingUpstream upstream,
      Optional<JdbcRoutes> database,
      Environment environment) {
    this.work = work;
    this.upstream = upstream;
    this.database = database;
    this.resources =
        settings.resources().stream()
            .map(each -> new Resource(new Semaphore(each.size(), true), counters.usageOf(each)))
            .toList();
    this.fanout = fanout(settings.fanoutPool(), Threading.VIRTUAL.isActive(environment));
  }

  private static Executor fanout(Integer bound, boolean virtual) {
    if (!virtual) {
      return bound == null ? Executors.newCachedThreadPool() : Executors.newFixedThreadPool(bound);
    }
    var threads = new VirtualThreadTaskExecutor("fanout-");
    return bound == null
        ? threads
        : Executors.newFixedThreadPool(bound, threads.getVirtualThreadFactory());
  }

  void runAll(List<Step> steps, Draws draws) {
    for (int index = 0; index < steps.size(); index++) run(steps.get(index), draws.fork(index));
  }

  private void run(Step step, Draws draws) {
    work.trace(step, draws);
    switch (step.kind()) {
      case CPU -> Work.compute(draws.draw(step.time()));
      case WAIT, BLOCK -> Work.sleep(draws.draw(step.time()));
      case USE -> use(resources.get(step.resource()), draws.draw(step.time()));
      case CALL -> upstream.call(step, draws);
      case QUERY -> database.orElseThrow().query(step, draws);
      case PARALLEL -> parallel(step.branches(), draws);
      case REPEAT -> {
        for (long turn = 0; turn < step.count(); turn++) runAll(step.steps(), draws.fork(turn));
      }
      case REPLY, STREAM, WRITE, FLUSH -> {}
      default -> throw new IllegalStateException("no case for the step " + step.kind());
    }
    if (step.fails(draws)) throw HttpError.stepFailed();
  }

  private static void use(Resource resource, long nanos) {
    long asked = System.nanoTime();
    resource.units().acquireUninterruptibly();
    resource.usage().acquired(asked);
    Work.sleep(nanos);
    resource.usage().released(asked);
    resource.units().release();
  }

  /** This thread runs the first branch, and any that has found no thread, so none can deadlock. */
  private void parallel(List<List<Step>> branches, Draws draws) {
    List<FutureTask<Void>> tasks = new ArrayList<>();
    for (List<Step> branch : branches) {
      Draws own = draws.fork(tasks.size());
      FutureTask<Void> task = new FutureTask<>(() -> runAll(branch, own), null);
      if (!tasks.isEmpty()) fanout.execute(task);
      tasks.add(task);
    }
    tasks.forEach(FutureTask::run);
    RuntimeException first = null;
    for (FutureTask<Void> task : tasks) {
      try {
        task.get();
      } catch (ExecutionException | InterruptedException failure) {
        if (first != null) continue;
        first = failure.getCause() instanceof HttpError e ? e : new IllegalStateException(failure);
      }
    }
    if (first != null) throw first;
  }

  void writeAll(HttpServletResponse response, List<Step> steps, Draws draws) throws IOException {
    for (int index = 0; index < steps.size(); index++) {
      Step step = steps.get(index);
      try {
        run(step, draws.fork(index));
      } catch (RuntimeException failure) {
        response.flushBuffer(); // The reply has begun, so the failure cuts it off.
        throw failure;
      }
      if (step.kind() == Step.Kind.WRITE) write(response, step.size());
      if (step.kind() == Step.Kind.STREAM) stream(response, Events.of(step));
      if (step.kind() == Step.Kind.FLUSH) response.flushBuffer();
    }
  }

  void stream(HttpServletResponse response, Events events) throws IOException {
    for (long item = 0; item < events.items(); item++) {
      if (item > 0 && events.interval() > 0) {
        response.flushBuffer();
        Work.sleep(events.interval());
      }
      for (long part = 0; part < Work.partsOfEvent(events.size()); part++) {
        write(response, work.eventPart(events.size(), part));
      }
    }
  }

  /** A whole reply of so many bytes, made as they are sent. */
  static void send(HttpServletResponse response, long size) throws IOException {
    response.setContentType(MediaType.APPLICATION_OCTET_STREAM_VALUE);
    response.setContentLengthLong(size);
    write(response, size);
  }

  private static void write(HttpServletResponse response, long size) throws IOException {
    for (long part = 0; part < Work.partsOf(size); part++) write(response, Work.part(size, part));
  }

  private static void write(HttpServletResponse response, ByteBuffer part) throws IOException {
    response.getOutputStream().write(part.array(), part.position(), part.remaining());
  }
}
