package tandem.spring;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Optional;
import org.springframework.http.server.PathContainer;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.stereotype.Component;

/** A scenario's [auth]. Passwords are not hashed: its lookup stands for all that a login costs. */
@Component
public class Users implements PasswordEncoder {
  private final Settings settings;

  Users(Settings settings) {
    this.settings = settings;
  }

  /** The first that matches decides. A path with none is open. */
  public Optional<Settings.Rule> ruleFor(PathContainer path) {
    return settings.rules().stream().filter(rule -> rule.pattern().matches("", path)).findFirst();
  }

  public AuthorizationDecision decide(Authentication user, PathContainer path) {
    String role = ruleFor(path).orElseThrow().role();
    return new AuthorizationDecision(
        role.isEmpty() || AuthorityUtils.authorityListToSet(user.getAuthorities()).contains(role));
  }

  public Optional<UserDetails> find(String name) {
    return settings.users().stream()
        .filter(user -> user.name().equals(name))
        .findFirst()
        .map(
            user ->
                new User(name, user.password(), AuthorityUtils.createAuthorityList(user.roles())));
  }

  @Override
  public String encode(CharSequence password) {
    return password.toString();
  }

  @Override
  public boolean matches(CharSequence given, String known) {
    return MessageDigest.isEqual(
        given.toString().getBytes(StandardCharsets.UTF_8), known.getBytes(StandardCharsets.UTF_8));
  }
}
