import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** The built-in routes as one blocking servlet: a worker thread holds each request to its end. */
public final class TomcatServer extends HttpServlet {
  private static final long serialVersionUID = 1;

  public static void main(String[] arguments) throws Exception {
    Logger.getLogger("").setLevel(Level.WARNING);
    Tomcat tomcat = new Tomcat();
    tomcat.setConnector(
        connector(
            Routes.option(arguments, "--port", 8080), Routes.option(arguments, "--pool", 200)));
    Tomcat.addServlet(tomcat.addContext("", null), "routes", new TomcatServer()).addMapping("/*");
    tomcat.start();
    System.out.println("listening on http://127.0.0.1:" + tomcat.getConnector().getLocalPort());
    tomcat.getServer().await();
  }

  private static Connector connector(int port, int pool) {
    Connector connector = new Connector();
    connector.setPort(port);
    connector.setThrowOnFailure(true);
    connector.setDiscardFacades(false);
    connector.setProperty("address", "127.0.0.1");
    connector.setProperty("server", "Tomcat");
    connector.setProperty("maxThreads", Integer.toString(pool));
    connector.setProperty("processorCache", "-1");
    // The defaults would close a connection after 100 requests and accept only 8,192.
    connector.setProperty("maxKeepAliveRequests", "-1");
    connector.setProperty("maxConnections", "-1");
    connector.setProperty("acceptCount", "65535");
    return connector;
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Routes.Reply reply =
        Routes.answer(request.getMethod(), request.getRequestURI(), request::getParameter);
    boolean head = request.getMethod().equals("HEAD");
    if (reply instanceof Routes.Whole whole) {
      send(whole, response);
    } else if (reply instanceof Routes.Delayed delayed) {
      sleep(delayed.milliseconds());
      send(delayed.reply(), response);
    } else if (reply instanceof Routes.Bytes bytes) {
      response.setContentType(Routes.BINARY);
      response.setContentLengthLong(bytes.length());
      if (!head) {
        send(bytes, response.getOutputStream());
      }
    } else if (reply instanceof Routes.Events events) {
      response.setContentType(Routes.EVENTS);
      response.flushBuffer();
      if (!head) {
        send(events, response.getOutputStream());
      }
    } else {
      response.setContentType(Routes.BINARY);
      request.getInputStream().transferTo(response.getOutputStream());
    }
  }

  private static void send(Routes.Whole reply, HttpServletResponse response) throws IOException {
    response.setStatus(reply.status());
    response.setContentType(reply.type());
    // Tomcat sets Content-Length itself for a body that fits its buffer.
    response.getOutputStream().write(reply.body());
  }

  private static void send(Routes.Bytes reply, OutputStream out) throws IOException {
    for (long left = reply.length(); left > 0; left -= reply.block().length) {
      out.write(reply.block(), 0, (int) Math.min(left, reply.block().length));
    }
  }

  private static void send(Routes.Events reply, OutputStream out) throws IOException {
    for (long sent = 0; reply.items() == 0 || sent < reply.items(); sent++) {
      sleep(reply.intervalMs());
      Routes.itemsProduced.increment();
      out.write(reply.event());
      if (reply.intervalMs() > 0) {
        out.flush();
      }
    }
  }

  private static void sleep(long milliseconds) throws IOException {
    try {
      if (milliseconds > 0) {
        Thread.sleep(milliseconds);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("the server is stopping", e);
    }
  }
}
