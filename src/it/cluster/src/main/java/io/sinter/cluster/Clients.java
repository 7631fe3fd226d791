package io.sinter.cluster;

import java.util.HashMap;
import java.util.Map;

/**
 * Iceberg's catalog properties for every client but Sinter, from {@link
 * CatalogService#environment}.
 */
final class Clients {
  private Clients() {}

  static Map<String, String> storage(Map<String, String> environment) {
    return Map.of(
        "warehouse", environment.get("WAREHOUSE"),
        "io-impl", "org.apache.iceberg.aws.s3.S3FileIO",
        "client.region", environment.get("AWS_REGION"),
        "s3.endpoint", environment.get("S3_ENDPOINT"),
        "s3.path-style-access", "true",
        "s3.access-key-id", environment.get("AWS_ACCESS_KEY_ID"),
        "s3.secret-access-key", environment.get("AWS_SECRET_ACCESS_KEY"));
  }

  static Map<String, String> rest(Map<String, String> environment) {
    Map<String, String> properties = new HashMap<>(storage(environment));
    properties.put("uri", environment.get("CATALOG_URI"));
    properties.put("oauth2-server-uri", environment.get("CATALOG_URI") + "/v1/oauth/tokens");
    properties.put("rest.auth.type", "oauth2");
    properties.put("credential", environment.get("CATALOG_CREDENTIAL"));
    return properties;
  }
}
