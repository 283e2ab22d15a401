package tandem.spring;

import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;

/** An answer that is part of the work, so it has no stack trace to fill. */
public class HttpError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  public HttpError(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  public static HttpError stepFailed() {
    return new HttpError(500, "a step failed");
  }

  public static HttpError databaseAway() {
    return new HttpError(503, "the database is not available");
  }

  public ResponseEntity<String> reply() {
    return ResponseEntity.status(status)
        .contentType(MediaType.TEXT_PLAIN)
        .body(getMessage() + "\n");
  }
}
