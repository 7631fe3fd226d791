package io.sinter.console;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.status.RemoteJob;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Where the console listens, and whom it answers.
 *
 * @param hosts the names by which it may be asked, besides those of loopback and its own address
 * @param token needed with every request, unless null
 */
@Internal
public record Access(InetSocketAddress address, List<String> hosts, @Nullable String token) {
  private static final int MIN_TOKEN_LENGTH = 16;
  private static final List<String> LOOPBACK = List.of("localhost", "127.0.0.1", "[::1]");

  public Access {
    if (address.isUnresolved()) {
      throw SinterException.badInput("--bind takes an address of this machine, such as 0.0.0.0");
    } else if (token == null && !address.getAddress().isLoopbackAddress()) {
      throw SinterException.badInput(
          "The console needs a token on any address but loopback. Put one in " + RemoteJob.TOKEN);
    } else if (token != null && token.length() < MIN_TOKEN_LENGTH) {
      throw SinterException.badInput(
          RemoteJob.TOKEN + " needs at least " + MIN_TOKEN_LENGTH + " characters");
    }
  }

  /** With the environment's token. Port 0 is any free one. */
  public static Access of(String bind, int port, List<String> hosts) {
    if (port < 0 || port > 0xffff) {
      throw SinterException.badInput("The console's port must be from 0 to 65535, not " + port);
    }
    return new Access(
        new InetSocketAddress(bind, port),
        hosts,
        StringUtils.stripToNull(System.getenv(RemoteJob.TOKEN)));
  }

  /** Another site can point its own name at this address, and then read whatever is served. */
  boolean knowsHost(List<String> headers, InetAddress local) {
    try {
      URI asked = new URI("http://" + String.join(" ", headers));
      return asked.getUserInfo() == null
          && Stream.of(LOOPBACK, hosts, List.of(local.getHostAddress()))
              .flatMap(List::stream)
              .anyMatch(name -> name.equalsIgnoreCase(asked.getHost()));
    } catch (URISyntaxException malformed) {
      return false;
    }
  }

  /** The token is a bearer's, or any user's password. */
  boolean admits(String authorization) {
    return token == null
        || MessageDigest.isEqual(
            token.getBytes(StandardCharsets.UTF_8),
            offered(authorization).getBytes(StandardCharsets.UTF_8));
  }

  private static String offered(String authorization) {
    String credentials = StringUtils.substringAfter(authorization, " ").strip();
    try {
      return StringUtils.startsWithIgnoreCase(authorization, "Basic ")
          ? StringUtils.substringAfter(
              new String(Base64.getDecoder().decode(credentials), StandardCharsets.UTF_8), ":")
          : credentials;
    } catch (IllegalArgumentException notBase64) {
      return "";
    }
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
