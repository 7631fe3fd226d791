package io.sinter.cluster;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsServer;
import com.sun.net.httpserver.spi.HttpServerProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** Keeps Flink's Prometheus reporter on loopback. It has no setting for its address. */
public final class LoopbackHttpServers extends HttpServerProvider {
  static final List<String> JVM_OPTIONS =
      List.of(
          "-Dcom.sun.net.httpserver.HttpServerProvider=" + LoopbackHttpServers.class.getName(),
          "--add-exports=jdk.httpserver/sun.net.httpserver=ALL-UNNAMED");

  private final HttpServerProvider real;

  public LoopbackHttpServers() throws ReflectiveOperationException {
    real =
        (HttpServerProvider)
            Class.forName("sun.net.httpserver.DefaultHttpServerProvider")
                .getConstructor()
                .newInstance();
  }

  @Override
  public HttpServer createHttpServer(InetSocketAddress address, int backlog) throws IOException {
    return real.createHttpServer(loopback(address), backlog);
  }

  @Override
  public HttpsServer createHttpsServer(InetSocketAddress address, int backlog) throws IOException {
    return real.createHttpsServer(loopback(address), backlog);
  }

  private static InetSocketAddress loopback(InetSocketAddress address) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), address.getPort());
  }
}
