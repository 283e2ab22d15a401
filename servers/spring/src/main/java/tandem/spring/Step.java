package tandem.spring;

import java.util.List;

/** A step of a scenario. It has the members that its kind has in spec/service.hpp. */
public record Step(
    Kind kind,
    double failShare,
    Time time,
    boolean offload,
    int resource,
    long size,
    long count,
    long interval,
    List<List<Step>> branches,
    List<Step> steps,
    Call call,
    Query query) {

  public enum Kind {
    CPU,
    WAIT,
    BLOCK,
    USE,
    CALL,
    QUERY,
    PARALLEL,
    REPEAT,
    REPLY,
    STREAM,
    WRITE,
    FLUSH
  }

  public record Call(long timeout, int retries, boolean fallback, Long poll, long doneAfter) {}

  /** A call fails at the upstream instead. */
  public boolean fails(Draws draws) {
    return kind != Kind.CALL && draws.fails(failShare);
  }
}
