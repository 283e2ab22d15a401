package tandem.spring.blocking;

import jakarta.servlet.http.HttpServletResponse;
import org.springframework.context.annotation.Profile;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import tandem.spring.HttpError;

@RestControllerAdvice
@Profile("blocking")
class BlockingErrors {
  /** Once a reply has begun, Tomcat gets the error and closes the connection. */
  @ExceptionHandler
  ResponseEntity<String> answer(HttpError error, HttpServletResponse response) {
    if (response.isCommitted()) throw error;
    return error.reply();
  }
}
