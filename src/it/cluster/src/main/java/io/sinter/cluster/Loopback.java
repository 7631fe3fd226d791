package io.sinter.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Ports and HTTP calls on this machine. */
final class Loopback {
  static final String HOST = "127.0.0.1";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Below the ports of outgoing connections, one of which could take a stopped server's place. */
  private static int nextPort = ThreadLocalRandom.current().nextInt(10_000, 22_000);

  private Loopback() {}

  static int freePort() {
    while (true) {
      try (ServerSocket socket = new ServerSocket(nextPort++, 1, InetAddress.getByName(HOST))) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        continue;
      }
    }
  }

  static String url(int port) {
    return "http://" + HOST + ":" + port;
  }

  static HttpResponse<String> call(String method, int port, String path)
      throws IOException, InterruptedException {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create(url(port) + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .timeout(Duration.ofSeconds(30))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  static String get(int port, String path) throws IOException, InterruptedException {
    HttpResponse<String> response = call("GET", port, path);
    if (response.statusCode() != 200) {
      throw new IOException(path + " gave " + response.statusCode() + ": " + response.body());
    }
    return response.body();
  }
}
