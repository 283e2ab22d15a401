package tandem.spring.blocking;

import jakarta.servlet.http.HttpServletRequest;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.http.server.PathContainer;
import org.springframework.security.authorization.AuthorizationManager;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.core.userdetails.UsernameNotFoundException;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.intercept.RequestAuthorizationContext;
import tandem.spring.Settings;
import tandem.spring.Users;
import tandem.spring.Work;

/** Stateless Basic authentication, on the paths that have a rule. */
@Configuration(proxyBeanMethods = false)
@Profile("blocking")
@ConditionalOnBooleanProperty("tandem.auth")
class BlockingSecurity {
  @Bean
  SecurityFilterChain rules(HttpSecurity http, Users users) {
    AuthorizationManager<RequestAuthorizationContext> byRule =
        (user, context) -> users.decide(user.get(), pathOf(context.getRequest()));
    return http.securityMatcher(request -> users.ruleFor(pathOf(request)).isPresent())
        .authorizeHttpRequests(requests -> requests.anyRequest().access(byRule))
        .httpBasic(basic -> basic.realmName("tandem"))
        .sessionManagement(each -> each.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
        .anonymous(AbstractHttpConfigurer::disable)
        .csrf(AbstractHttpConfigurer::disable)
        .logout(AbstractHttpConfigurer::disable)
        .headers(AbstractHttpConfigurer::disable)
        .build();
  }

  @Bean
  UserDetailsService lookup(Settings settings, Users users, Work work) {
    return name -> {
      Work.sleep(work.nextDraws().draw(settings.lookup()));
      return users.find(name).orElseThrow(() -> new UsernameNotFoundException("no such user"));
    };
  }

  private static PathContainer pathOf(HttpServletRequest request) {
    return PathContainer.parsePath(
        request.getRequestURI().substring(request.getContextPath().length()));
  }
}
