package tandem.spring.reactive;

import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.http.server.PathContainer;
import org.springframework.security.authorization.ReactiveAuthorizationManager;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.userdetails.ReactiveUserDetailsService;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.authorization.AuthorizationContext;
import org.springframework.security.web.server.context.NoOpServerSecurityContextRepository;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatcher.MatchResult;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import tandem.spring.Settings;
import tandem.spring.Users;
import tandem.spring.Work;

/** Stateless Basic authentication, on the paths that have a rule. */
@Configuration(proxyBeanMethods = false)
@Profile("reactive")
@ConditionalOnBooleanProperty("tandem.auth")
class ReactiveSecurity {
  @Bean
  SecurityWebFilterChain rules(ServerHttpSecurity http, Users users) {
    ReactiveAuthorizationManager<AuthorizationContext> byRule =
        (user, context) -> user.map(each -> users.decide(each, pathOf(context.getExchange())));
    return http.securityMatcher(
            exchange ->
                users.ruleFor(pathOf(exchange)).isPresent()
                    ? MatchResult.match()
                    : MatchResult.notMatch())
        .authorizeExchange(exchanges -> exchanges.anyExchange().access(byRule))
        .httpBasic(Customizer.withDefaults())
        .securityContextRepository(NoOpServerSecurityContextRepository.getInstance())
        .requestCache(ServerHttpSecurity.RequestCacheSpec::disable)
        .csrf(ServerHttpSecurity.CsrfSpec::disable)
        .logout(ServerHttpSecurity.LogoutSpec::disable)
        .headers(ServerHttpSecurity.HeaderSpec::disable)
        .build();
  }

  @Bean
  ReactiveUserDetailsService lookup(Settings settings, Users users, Work work) {
    return name ->
        ReactiveInterpreter.pause(work.nextDraws().draw(settings.lookup()))
            .then(Mono.justOrEmpty(users.find(name)));
  }

  private static PathContainer pathOf(ServerWebExchange exchange) {
    return exchange.getRequest().getPath().pathWithinApplication();
  }
}
