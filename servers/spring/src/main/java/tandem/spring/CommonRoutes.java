package tandem.spring;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.Resource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The built-in routes that never wait, which are the same code in Spring MVC and in WebFlux. */
@RestController
public class CommonRoutes {
  private static final String GREETING = "Hello, World!";

  private final Counters counters;
  private final Counters.OfServer server;
  private final Path folder;

  record Message(String message) {}

  CommonRoutes(Settings settings, Counters counters, Counters.OfServer server) throws IOException {
    this.counters = counters;
    this.server = server;
    this.folder = settings.files().isEmpty() ? null : Path.of(settings.files()).toRealPath();
  }

  /** With its type given, a reply does not depend on the request's Accept. */
  public static <T> ResponseEntity<T> ok(MediaType type, T body) {
    return ResponseEntity.ok().contentType(type).body(body);
  }

  public static ResponseEntity<String> number(long number) {
    return ok(MediaType.TEXT_PLAIN, Long.toString(number));
  }

  @GetMapping("/plaintext")
  ResponseEntity<String> plaintext() {
    return ok(MediaType.TEXT_PLAIN, GREETING);
  }

  @GetMapping("/json")
  ResponseEntity<Message> json() {
    return ok(MediaType.APPLICATION_JSON, new Message(GREETING));
  }

  @GetMapping("/cpu/{us}")
  ResponseEntity<String> cpu(@PathVariable String us) {
    long micros = Parameters.number("us", us, 10_000_000);
    Work.compute(micros * 1000);
    return number(micros);
  }

  @GetMapping("/stats")
  ResponseEntity<Map<String, Object>> stats() {
    return ok(MediaType.APPLICATION_JSON, counters.read(server));
  }

  @GetMapping("/files/{*name}")
  ResponseEntity<Resource> file(@PathVariable String name) {
    if (!isServed(name)) throw new HttpError(404, "no such file");
    return ok(
        MediaType.APPLICATION_OCTET_STREAM, new FileSystemResource(folder.resolve("." + name)));
  }

  private boolean isServed(String name) {
    try {
      // A second spelling of a file's path would get past a rule on the first.
      if (folder == null || !Path.of(name).normalize().toString().equals(name)) return false;
      Path file = folder.resolve("." + name).toRealPath();
      return file.startsWith(folder) && Files.isRegularFile(file);
    } catch (IOException | InvalidPathException missing) {
      return false;
    }
  }
}
