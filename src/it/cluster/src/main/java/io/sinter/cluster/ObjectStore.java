package io.sinter.cluster;

import io.sinter.cluster.Processes.Child;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/** SeaweedFS, as an S3 server with one bucket and one made-up key. */
final class ObjectStore {
  static final String BUCKET = "lake";
  static final String REGION = "us-east-1";

  private final Processes processes;
  private final int port = Loopback.freePort();
  private final AwsBasicCredentials keys =
      AwsBasicCredentials.create("dummy" + UUID.randomUUID(), "dummy" + UUID.randomUUID());
  private final List<Object> command = new ArrayList<>();
  private final S3Client client;
  private Child server;

  ObjectStore(Processes processes, Path directory) throws IOException {
    this.processes = processes;
    Path users = Files.createDirectories(directory).resolve("users.json");
    Files.writeString(
        users,
        """
        {"identities": [{"name": "lake", "actions": ["Admin", "Read", "Write", "List", "Tagging"],
          "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
        """
            .formatted(keys.accessKeyId(), keys.secretAccessKey()));
    command.addAll(
        List.of(
            Places.WEED,
            "-logtostderr",
            "server",
            "-dir=" + directory,
            "-ip=" + Loopback.HOST,
            "-master.telemetry=false",
            "-master.volumeSizeLimitMB=1024",
            "-volume.max=32",
            "-master.electionTimeout=1s",
            "-filer.localSocket=" + directory.resolve("filer.sock"),
            "-s3",
            "-s3.config=" + users,
            "-s3.port=" + port,
            "-s3.port.iceberg=0",
            "-s3.port.grpc=" + Loopback.freePort(),
            "-s3.localSocket=" + directory.resolve("s3.sock")));
    for (String part : List.of("master", "volume", "filer")) {
      command.add("-%s.port=%d".formatted(part, Loopback.freePort()));
      command.add("-%s.port.grpc=%d".formatted(part, Loopback.freePort()));
    }
    client =
        S3Client.builder()
            .endpointOverride(URI.create(endpoint()))
            .region(Region.of(REGION))
            .credentialsProvider(StaticCredentialsProvider.create(keys))
            .forcePathStyle(true)
            .build();
    server = processes.start("s3", Map.of(), command);
  }

  String endpoint() {
    return Loopback.url(port);
  }

  AwsBasicCredentials keys() {
    return keys;
  }

  void awaitWrites() {
    Waiting.until(
        "S3 takes writes",
        () -> {
          if (client.listBuckets().buckets().isEmpty()) {
            client.createBucket(request -> request.bucket(BUCKET));
          }
          client.putObject(put -> put.bucket(BUCKET).key("ready"), RequestBody.fromString("yes"));
          return read("ready").equals("yes");
        });
  }

  void kill() throws InterruptedException {
    server.kill();
  }

  void restart() throws IOException {
    server = processes.start("s3", Map.of(), command);
    awaitWrites();
  }

  List<String> list(String prefix) {
    return client
        .listObjectsV2Paginator(list -> list.bucket(BUCKET).prefix(prefix))
        .contents()
        .stream()
        .map(S3Object::key)
        .toList();
  }

  String read(String key) {
    return client.getObjectAsBytes(get -> get.bucket(BUCKET).key(key)).asUtf8String();
  }
}
