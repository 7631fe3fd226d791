package io.sinter.status;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.Internal;
import io.sinter.cli.config.RemoteCluster;
import io.sinter.flink.LiveStateAccumulator;
import io.sinter.schedule.live.LiveState;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Asks a console, or else Flink's REST API, at one address. */
@Internal
public final class RemoteJob implements LiveJob {
  /** Where a console passes the live state on. */
  public static final String ROUTE = "/api/live";

  /** The variable of the environment that has a console's token. */
  public static final String TOKEN = "SINTER_CONSOLE_TOKEN";

  /** How a console asks for it. Nothing else is sent the token. */
  public static final String CHALLENGE = "Basic realm=\"Sinter\", charset=\"UTF-8\"";

  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(PATIENCE).build();
  private final RemoteCluster address;
  private final @Nullable String token;

  public RemoteJob(RemoteCluster address, @Nullable String token) {
    this.address = address;
    this.token = token;
  }

  /** At the value of {@code --job}. */
  public static RemoteJob at(String typed) {
    return new RemoteJob(
        RemoteCluster.parse("--job", typed), StringUtils.stripToNull(System.getenv(TOKEN)));
  }

  @Override
  public List<LiveState> planners() throws IOException, InterruptedException {
    HttpResponse<String> console = send(request(ROUTE));
    if (token != null && console.headers().allValues("WWW-Authenticate").contains(CHALLENGE)) {
      String pair =
          Base64.getEncoder().encodeToString((":" + token).getBytes(StandardCharsets.UTF_8));
      console = send(request(ROUTE).header("Authorization", "Basic " + pair));
    }
    List<LiveState> planners = new ArrayList<>();
    if (console.statusCode() != 404) {
      for (JsonNode planner : json(console).path("planners")) {
        planners.add(LiveState.fromJson(planner.toString()));
      }
      return planners;
    }
    for (JsonNode job : json(send(request("/jobs/overview"))).path("jobs")) {
      String id = job.path("jid").asText();
      if (job.path("state").asText().equals("RUNNING") && StringUtils.isAlphanumeric(id)) {
        Map<String, String> accumulators = new TreeMap<>();
        json(send(request("/jobs/" + id + "/accumulators")))
            .path("user-task-accumulators")
            .forEach(
                each -> accumulators.put(each.path("name").asText(), each.path("value").asText()));
        planners.addAll(LiveStateAccumulator.among(accumulators));
      }
    }
    return planners;
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://" + this + path));
  }

  private HttpResponse<String> send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    Future<HttpResponse<String>> answer =
        http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    try {
      return answer.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      answer.cancel(true);
      throw new IOException("nothing answers at " + this, e);
    }
  }

  private JsonNode json(HttpResponse<String> answer) throws IOException {
    return switch (answer.statusCode()) {
      case 200 -> JSON.readTree(answer.body());
      case 401 -> throw new IOException(this + " asks for a token. Put the console's in " + TOKEN);
      case 403 ->
          throw new IOException(
              this + " refuses this host name. Give it to the console's --allow-host");
      case 503 -> throw new IOException(this + " answers, but cannot reach the job either");
      default ->
          throw new IOException(
              this
                  + " answers HTTP "
                  + answer.statusCode()
                  + ". Is it a console, or Flink's REST address?");
    };
  }

  @Override
  public String toString() {
    return address.host() + ":" + address.port();
  }
}
