package io.sinter.cli.config;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;

/** The REST endpoint of a Flink session cluster. */
@Internal
public record RemoteCluster(String host, int port) {
  private static final int CONNECT_MILLIS = 10_000;

  /**
   * Takes the address as a browser shows it too. The error does not repeat it: it may hold a
   * password.
   */
  public static RemoteCluster parse(String flag, String typed) {
    String text = typed.strip();
    try {
      URI uri = new URI(text.contains("://") ? text : "http://" + text);
      if ("http".equals(uri.getScheme())
          && uri.getHost() != null
          && uri.getUserInfo() == null
          && uri.getPort() > 0
          && uri.getPort() <= 0xffff
          && uri.getPath().length() <= 1) {
        return new RemoteCluster(uri.getHost(), uri.getPort());
      }
    } catch (URISyntaxException e) {
      throw malformed(flag);
    }
    throw malformed(flag);
  }

  private static SinterException malformed(String flag) {
    return SinterException.badInput(
        flag
            + " takes HOST:PORT, such as localhost:8081."
            + (flag.equals("--remote")
                ? " For TLS, put Flink's security.ssl.rest options under flink: in the config file."
                : ""));
  }

  /** Flink's options for it. Its own client would try a wrong address for a minute. */
  public Map<String, String> checkReachable() {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(host, port), CONNECT_MILLIS);
    } catch (IOException e) {
      throw new SinterException(
          Code.FAILED, "Cannot reach a Flink cluster at %s:%d: %s".formatted(host, port, e));
    }
    return Map.of(
        DeploymentOptions.TARGET.key(),
        "remote",
        RestOptions.ADDRESS.key(),
        host,
        RestOptions.PORT.key(),
        String.valueOf(port));
  }
}
