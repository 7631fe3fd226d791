package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.cli.config.RemoteCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteClusterTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "flink:8081",
        " flink:8081 ",
        "http://flink:8081/",
        "http://flink:8081/#/overview"
      })
  void takesAnAddressAsTypedOrPasted(String typed) {
    assertThat(RemoteCluster.parse("--remote", typed)).isEqualTo(new RemoteCluster("flink", 8081));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "flink",
        "flink:0",
        "flink:99999",
        "a b:1",
        "https://flink:8081",
        "flink:8081/proxy",
        "me:hunter2@flink:8081",
        "/://"
      })
  void refusesAnythingElseWithoutRepeatingIt(String typed) {
    assertThatThrownBy(() -> RemoteCluster.parse("--remote", typed))
        .hasMessageStartingWith("--remote takes HOST:PORT")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void saysAtOnceThatNothingListens() throws IOException {
    RemoteCluster cluster;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      cluster = new RemoteCluster("127.0.0.1", socket.getLocalPort());
      assertThat(cluster.checkReachable()).containsEntry("rest.port", "" + cluster.port());
    }
    assertThatThrownBy(cluster::checkReachable)
        .hasMessageStartingWith("Cannot reach a Flink cluster at 127.0.0.1:" + cluster.port());
  }
}
