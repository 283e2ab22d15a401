import static io.gatling.javaapi.core.CoreDsl.*;
import static io.gatling.javaapi.http.HttpDsl.*;

import io.gatling.javaapi.core.Simulation;
import java.time.Duration;

public class Shop extends Simulation {
  {
    var journey = feed(csv(System.getProperty("rows")).circular()).exec(
        http("login").post("/login").header("Content-Type", "application/json")
            .body(StringBody("{\"user\":\"#{name}\",\"password\":\"#{password}\"}"))
            .check(jmesPath("token").saveAs("token")),
        http("list").get("/items?owner=#{name}").header("Authorization", "Bearer #{token}")
            .check(jmesPath("[0].id").saveAs("id")),
        http("item").get("/items/#{id}").header("Authorization", "Bearer #{token}"),
        http("cart").post("/cart").header("Authorization", "Bearer #{token}")
            .header("Content-Type", "application/json").body(StringBody("{\"item\":#{id}}")));
    // Gatling's own warm-up is a request to its makers' site.
    var protocol = http.baseUrl(System.getProperty("shop")).disableWarmUp().disableCaching()
        .disableAutoReferer();
    setUp(scenario("shop").during(Duration.ofSeconds(Long.getLong("seconds"))).on(journey)
        .injectOpen(atOnceUsers(Integer.getInteger("users")))).protocols(protocol);
  }
}
