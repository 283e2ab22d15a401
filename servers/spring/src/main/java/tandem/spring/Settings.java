package tandem.spring;

import java.util.List;
import java.util.Map;

/**
 * What tandem-server has resolved, member for member as servers/host/src/spring_settings.cpp writes
 * it. Times are in nanoseconds, and a bound that is null is no bound.
 */
public record Settings(
    String model,
    boolean reactive,
    long seed,
    boolean trace,
    String upstream,
    String files,
    Integer fanoutPool,
    Integer offloadPool,
    Integer clientConnections,
    int maxStreams,
    long drainTimeout,
    Resource database,
    List<Resource> resources,
    List<Route> routes,
    List<Rule> rules,
    List<User> users,
    Time lookup,
    Map<String, String> properties) {

  public record Resource(String name, int size) {}

  /** After the steps {@code before}, it runs {@code inParts}, or with none sends so many bytes. */
  public record Route(
      RoutePattern pattern,
      List<Step> before,
      List<Step> inParts,
      long replySize,
      String contentType) {

    /** Whether its reply is small enough to be made at once. */
    public boolean isWhole() {
      return inParts.isEmpty() && replySize <= Work.LARGEST_PART;
    }
  }

  /** An empty role admits any known user. */
  public record Rule(RoutePattern pattern, String role) {}

  public record User(String name, String password, List<String> roles) {}
}
