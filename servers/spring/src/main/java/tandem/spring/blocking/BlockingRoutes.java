package tandem.spring.blocking;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.springframework.context.annotation.Profile;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tandem.spring.CommonRoutes;
import tandem.spring.Parameters;
import tandem.spring.Work;

/** The built-in routes that wait. */
@RestController
@Profile("blocking")
class BlockingRoutes {
  private final BlockingInterpreter interpreter;

  BlockingRoutes(BlockingInterpreter interpreter) {
    this.interpreter = interpreter;
  }

  @GetMapping("/delay/{ms}")
  ResponseEntity<String> delay(@PathVariable String ms) {
    long millis = Parameters.number("ms", ms, Parameters.LONGEST_WAIT_MS);
    Work.sleep(millis * 1_000_000);
    return CommonRoutes.number(millis);
  }

  @GetMapping("/backend")
  void backend(@RequestParam Map<String, String> query, HttpServletResponse response)
      throws IOException {
    var asked = Parameters.Upstream.of(query);
    Work.sleep(asked.micros() * 1000);
    response.setStatus(asked.status());
    if (asked.size() > 0) {
      BlockingInterpreter.send(response, asked.size());
    } else {
      response.setContentType(MediaType.TEXT_PLAIN_VALUE);
      response.getOutputStream().print(asked.micros());
    }
  }

  @GetMapping("/bytes/{n}")
  void bytes(@PathVariable String n, HttpServletResponse response) throws IOException {
    BlockingInterpreter.send(response, Parameters.number("n", n, Parameters.MOST_BYTES));
  }

  @PostMapping("/echo")
  void echo(HttpServletRequest request, HttpServletResponse response) throws IOException {
    byte[] gathered = request.getInputStream().readNBytes(Work.MOST_GATHERED);
    response.setContentType(MediaType.APPLICATION_OCTET_STREAM_VALUE);
    response.setContentLengthLong(request.getContentLengthLong());
    response.getOutputStream().write(gathered);
    if (gathered.length < Work.MOST_GATHERED) return;
    request.getInputStream().transferTo(response.getOutputStream());
  }

  @GetMapping("/stream")
  void stream(@RequestParam Map<String, String> query, HttpServletResponse response)
      throws IOException {
    var events = Parameters.Events.of(query);
    response.setContentType(MediaType.TEXT_EVENT_STREAM_VALUE);
    interpreter.stream(response, events);
  }
}
