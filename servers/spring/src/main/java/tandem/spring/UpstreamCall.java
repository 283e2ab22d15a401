package tandem.spring;

import java.net.URI;

/** The requests of one run of a call step. Each tells the upstream how to answer, and when. */
public class UpstreamCall {
  /** The status of a job that is still running, so that it must be polled again. */
  public static final int RUNNING = 202;

  private final String upstream;
  private final Step step;
  private final Draws draws;
  private final long started = System.nanoTime();
  private long attempts;

  public UpstreamCall(Settings settings, Step step, Draws draws) {
    this.upstream = settings.upstream();
    this.step = step;
    this.draws = draws;
  }

  public URI next() {
    Draws attempt = draws.fork(attempts++);
    Step.Call call = step.call();
    boolean running = call.poll() != null && System.nanoTime() - started < call.doneAfter();
    int status = attempt.fails(step.failShare()) ? 500 : running ? RUNNING : 200;
    long micros = (long) Math.rint(attempt.draw(step.time()) / 1e3);
    String size = step.size() > 0 && status == 200 ? "&size=" + step.size() : "";
    return URI.create(upstream + "/backend?us=" + micros + "&status=" + status + size);
  }

  public static HttpError failure(boolean timedOut) {
    return timedOut
        ? new HttpError(504, "the backend timed out")
        : new HttpError(502, "the backend failed");
  }
}
