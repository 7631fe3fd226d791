-- The catalog of compose.yaml, for Flink's SQL client.
CREATE CATALOG lake WITH (
  'type' = 'iceberg',
  'catalog-type' = 'rest',
  'uri' = 'http://catalog:8181',
  'warehouse' = 's3://lake/warehouse',
  'io-impl' = 'org.apache.iceberg.aws.s3.S3FileIO',
  'client.region' = 'us-east-1',
  's3.endpoint' = 'http://s3:8333',
  's3.path-style-access' = 'true',
  's3.access-key-id' = 'dummy-key',
  's3.secret-access-key' = 'dummy-secret',
  -- Otherwise a session goes on reading the snapshot that it saw first.
  'cache-enabled' = 'false'
);

USE CATALOG lake;
