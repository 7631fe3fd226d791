package io.sinter.cluster;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/**
 * OAuth2 for the catalog. A token carries its own expiry, so it outlives a restart of the server.
 * As with many providers, a live token can be exchanged for a new one, and an expired one cannot.
 */
public final class TokenFilter extends HttpFilter {
  static final String SECRET = "OAUTH_CLIENT_SECRET";
  static final String PREFIX = "OAUTH_TOKEN_PREFIX";
  static final String SINTER = "sinter";

  /** Only Sinter's tokens are under test, so other clients' last a day. */
  static final Duration SINTER_TOKEN_LIFE = Duration.ofSeconds(15);

  private final String secret;
  private final String prefix;

  public TokenFilter(Map<String, String> environment) {
    this.secret = environment.get(SECRET);
    this.prefix = environment.get(PREFIX);
  }

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain next)
      throws IOException, ServletException {
    String header = String.valueOf(request.getHeader("Authorization"));
    boolean live =
        header.matches("Bearer " + prefix + "\\d+")
            && Long.parseLong(header.substring(("Bearer " + prefix).length()))
                > System.currentTimeMillis();
    if (request.getRequestURI().endsWith("/oauth/tokens")) {
      if (secret.equals(request.getParameter("client_secret"))) {
        boolean isSinter = SINTER.equals(request.getParameter("client_id"));
        grant(response, isSinter ? SINTER_TOKEN_LIFE : Duration.ofDays(1));
      } else if (live) {
        grant(response, SINTER_TOKEN_LIFE);
      } else {
        // Some servers repeat what they were sent.
        send(
            response,
            401,
            "{'error':'invalid_client','error_description':'Unknown secret %s'}"
                .formatted(request.getParameter("client_secret")));
      }
    } else if (live) {
      next.doFilter(request, response);
    } else {
      send(
          response,
          401,
          "{'error':{'message':'The token has expired','type':'NotAuthorizedException','code':401}}");
    }
  }

  private void grant(HttpServletResponse response, Duration life) throws IOException {
    send(
        response,
        200,
        "{'access_token':'%s%d','token_type':'bearer','expires_in':%d,'issued_token_type':'%s'}"
            .formatted(
                prefix,
                System.currentTimeMillis() + life.toMillis(),
                life.toSeconds(),
                "urn:ietf:params:oauth:token-type:access_token"));
  }

  private static void send(HttpServletResponse response, int status, String json)
      throws IOException {
    response.setStatus(status);
    response.setContentType("application/json");
    response.getWriter().write(json.replace('\'', '"'));
  }
}
