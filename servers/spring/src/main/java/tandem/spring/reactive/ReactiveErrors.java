package tandem.spring.reactive;

import org.springframework.context.annotation.Profile;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import tandem.spring.HttpError;

@RestControllerAdvice
@Profile("reactive")
class ReactiveErrors {
  /** Once a reply has begun, Netty gets the error and closes the connection. */
  @ExceptionHandler
  ResponseEntity<String> answer(HttpError error, ServerHttpResponse response) {
    if (response.isCommitted()) throw error;
    return error.reply();
  }
}
