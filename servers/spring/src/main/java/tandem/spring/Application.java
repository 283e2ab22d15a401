package tandem.spring;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import sun.misc.Signal;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.json.JsonMapper;

/** Started by tandem-server, which gives it its {@link Settings} on standard input. */
@SpringBootApplication(proxyBeanMethods = false)
public class Application {
  private static final int CANNOT_START = 2;
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .build();

  public static void main(String[] arguments) throws InterruptedException {
    Settings settings = JSON.readValue(System.in, Settings.class);
    System.err.printf(
        "Spring Boot %s on Java %s%n", SpringBootVersion.getVersion(), Runtime.version());
    try {
      serve(settings, start(settings));
    } catch (RuntimeException failure) {
      System.err.println("tandem-server: " + NestedExceptionUtils.getMostSpecificCause(failure));
      System.exit(CANNOT_START);
    }
    System.exit(0);
  }

  private static WebServerApplicationContext start(Settings settings) {
    Map<String, Object> properties = new HashMap<>();
    settings.properties().forEach((key, text) -> properties.put(key, text.replace("${", "\\${")));
    properties.put("spring.autoconfigure.exclude", unusedConfigurations(settings));
    // Neither the folder nor the variables of the user's own application may configure this one.
    properties.put("spring.config.location", "classpath:/");
    var application =
        new SpringApplication(Application.class) {
          @Override
          protected void configurePropertySources(ConfigurableEnvironment into, String[] none) {
            var sources = into.getPropertySources();
            sources.remove(StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME);
            sources.addLast(new MapPropertySource("tandem", properties));
          }
        };
    application.setWebApplicationType(
        settings.reactive() ? WebApplicationType.REACTIVE : WebApplicationType.SERVLET);
    application.setAdditionalProfiles(settings.reactive() ? "reactive" : "blocking");
    if (settings.database() != null) properties.put("tandem.database", true);
    if (!settings.rules().isEmpty()) properties.put("tandem.auth", true);
    application.addInitializers(
        context -> context.getBeanFactory().registerSingleton("settings", settings));
    return (WebServerApplicationContext) application.run();
  }

  /** One jar holds both stacks. Each starts as if it had only the starters that it needs. */
  private static String unusedConfigurations(Settings settings) {
    List<String> unused = new ArrayList<>(List.of(".webmvc.autoconfigure.error."));
    unused.addAll(settings.reactive() ? List.of(".tomcat.", ".jdbc.") : List.of(".r2dbc."));
    if (settings.database() == null) unused.addAll(List.of(".jdbc.", ".r2dbc."));
    if (settings.rules().isEmpty()) unused.add(".security.");
    var all = ImportCandidates.load(AutoConfiguration.class, null).getCandidates();
    return String.join(
        ",", all.stream().filter(name -> unused.stream().anyMatch(name::contains)).toList());
  }

  /** Answers SIGUSR1 until told to stop, and then drains, up to the timeout or a second signal. */
  private static void serve(Settings settings, WebServerApplicationContext context)
      throws InterruptedException {
    var stop = new Semaphore(0);
    Signal.handle(new Signal("TERM"), signal -> stop.release());
    Signal.handle(new Signal("INT"), signal -> stop.release());
    Signal.handle(new Signal("USR1"), signal -> System.out.println("stats " + stats(context)));
    stats(context); // The first reading loads classes, which would blur the time of a real one.
    WebServer server = context.getWebServer();
    String host = context.getEnvironment().getRequiredProperty("server.address");
    System.out.printf(
        "listening on %s://%s:%s%n",
        context.getEnvironment().containsProperty("server.ssl.certificate") ? "https" : "http",
        host.contains(":") ? "[" + host + "]" : host,
        server.getPort());
    stop.acquire();
    server.shutDownGracefully(result -> stop.release());
    if (!stop.tryAcquire(settings.drainTimeout(), TimeUnit.NANOSECONDS)) {
      System.err.println("tandem-server: cut off the busy connections");
    }
  }

  private static String stats(ApplicationContext context) {
    return JSON.writeValueAsString(context.getBean(CommonRoutes.class).stats().getBody());
  }
}
