-- Upserts random orders into the current catalog until the job is cancelled. Each checkpoint leaves
-- a small data file and an equality delete file in every partition.
SET 'pipeline.name' = 'Ingest';
SET 'execution.runtime-mode' = 'streaming';
SET 'execution.checkpointing.interval' = '5s';
SET 'parallelism.default' = '1';

CREATE DATABASE IF NOT EXISTS shop;

CREATE TABLE IF NOT EXISTS shop.orders (
  region_id INT,
  order_id BIGINT,
  amount DECIMAL(10, 2),
  updated_at TIMESTAMP_LTZ(6),
  PRIMARY KEY (region_id, order_id) NOT ENFORCED
) PARTITIONED BY (region_id) WITH (
  'format-version' = '2',
  'write.upsert.enabled' = 'true',
  'sinter.enabled' = 'true'
);

CREATE TEMPORARY TABLE order_changes (
  order_id BIGINT,
  cents INT
) WITH (
  'connector' = 'datagen',
  'rows-per-second' = '200',
  'fields.order_id.min' = '1',
  'fields.order_id.max' = '10000',
  'fields.cents.min' = '100',
  'fields.cents.max' = '100000'
);

INSERT INTO shop.orders
SELECT CAST(MOD(order_id, 4) AS INT), order_id, CAST(cents * 0.01 AS DECIMAL(10, 2)), CURRENT_TIMESTAMP
FROM order_changes;
