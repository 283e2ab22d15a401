package tandem.spring;

import java.util.List;
import org.springframework.http.server.PathContainer;

/**
 * A scenario's method and path, in which only a null segment is a wildcard. Spring's own patterns
 * would give meanings to further signs. An empty method is any, and GET also takes HEAD.
 */
public record RoutePattern(String method, List<String> segments, boolean matchesBelow) {

  public boolean matches(String asked, PathContainer path) {
    boolean headOfGet = "HEAD".equals(asked) && "GET".equals(method);
    if (!method.isEmpty() && !method.equals(asked) && !headOfGet) return false;
    List<PathContainer.Element> elements = path.elements();
    int at = 0;
    for (String wanted : segments) {
      if (at == elements.size()) return false;
      at++; // Past the separator.
      String found = "";
      if (at < elements.size() && elements.get(at) instanceof PathContainer.PathSegment segment) {
        found = segment.valueToMatch();
        at++;
      }
      if (wanted == null ? found.isEmpty() : !wanted.equals(found)) return false;
    }
    return matchesBelow || at == elements.size();
  }
}
