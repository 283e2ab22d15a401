package tandem.spring.blocking;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.springframework.beans.BeanUtils;
import org.springframework.context.annotation.Profile;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.handler.AbstractHandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;
import tandem.spring.Draws;
import tandem.spring.Settings;
import tandem.spring.Work;

/**
 * A scenario's routes, in its order and before the built-in ones. Each is a controller's method to
 * Spring, so that it costs what one costs.
 */
@Component
@Profile("blocking")
class BlockingScenario extends AbstractHandlerMapping {
  private final List<HandlerMethod> handlers;

  record Controller(Settings.Route route, Work work, BlockingInterpreter interpreter) {
    ResponseEntity<byte[]> whole() {
      interpreter.runAll(route.before(), work.nextDraws().fork(0));
      return Work.reply(route.replySize());
    }

    void inParts(HttpServletResponse response) throws IOException {
      Draws draws = work.nextDraws();
      interpreter.runAll(route.before(), draws.fork(0));
      if (route.inParts().isEmpty()) {
        BlockingInterpreter.send(response, route.replySize());
      } else {
        response.setContentType(route.contentType());
        interpreter.writeAll(response, route.inParts(), draws.fork(1));
      }
    }
  }

  BlockingScenario(Settings settings, Work work, BlockingInterpreter interpreter) {
    setOrder(-1);
    handlers =
        settings.routes().stream()
            .map(
                route ->
                    new HandlerMethod(
                        new Controller(route, work, interpreter),
                        BeanUtils.findDeclaredMethodWithMinimalParameters(
                            Controller.class, route.isWhole() ? "whole" : "inParts")))
            .toList();
  }

  @Override
  protected Object getHandlerInternal(HttpServletRequest request) {
    var path = ServletRequestPathUtils.getParsedRequestPath(request).pathWithinApplication();
    for (HandlerMethod handler : handlers) {
      var pattern = ((Controller) handler.getBean()).route().pattern();
      if (pattern.matches(request.getMethod(), path)) return handler;
    }
    return null;
  }
}
