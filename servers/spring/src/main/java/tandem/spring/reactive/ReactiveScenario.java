package tandem.spring.reactive;

import java.util.List;
import org.springframework.beans.BeanUtils;
import org.springframework.context.annotation.Profile;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.stereotype.Component;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.handler.AbstractHandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import tandem.spring.Draws;
import tandem.spring.Settings;
import tandem.spring.Work;

/**
 * A scenario's routes, in its order and before the built-in ones. Each is a controller's method to
 * Spring, so that it costs what one costs.
 */
@Component
@Profile("reactive")
class ReactiveScenario extends AbstractHandlerMapping {
  private final List<HandlerMethod> handlers;

  record Controller(Settings.Route route, Work work, ReactiveInterpreter interpreter) {
    Mono<ResponseEntity<byte[]>> whole() {
      return interpreter
          .runAll(route.before(), work.nextDraws().fork(0))
          .then(Mono.fromSupplier(() -> Work.reply(route.replySize())));
    }

    Mono<Void> inParts(ServerHttpResponse response) {
      Draws draws = work.nextDraws();
      return interpreter
          .runAll(route.before(), draws.fork(0))
          .then(Mono.defer(() -> send(response, draws.fork(1))));
    }

    private Mono<Void> send(ServerHttpResponse response, Draws draws) {
      if (route.inParts().isEmpty()) return ReactiveInterpreter.send(response, route.replySize());
      return ReactiveInterpreter.send(
          response,
          MediaType.valueOf(route.contentType()),
          interpreter.writeAll(route.inParts(), draws));
    }
  }

  ReactiveScenario(Settings settings, Work work, ReactiveInterpreter interpreter) {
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
  protected Mono<?> getHandlerInternal(ServerWebExchange exchange) {
    ServerHttpRequest request = exchange.getRequest();
    var path = request.getPath().pathWithinApplication();
    for (HandlerMethod handler : handlers) {
      var pattern = ((Controller) handler.getBean()).route().pattern();
      if (pattern.matches(request.getMethod().name(), path)) return Mono.just(handler);
    }
    return Mono.empty();
  }
}
