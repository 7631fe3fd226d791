# A lake to try Sinter on. Its keys are dummies, and `down -v` deletes its data.
# From the project's root:
#   mvn -Dquick -DskipTests package
#   docker compose -f docker/compose.yaml up --build --detach
name: sinter

x-flink: &flink
  build:
    context: ../flink-job/target/dist
    dockerfile: ../../../docker/Dockerfile
  environment: &flink-environment
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      rest.address: jobmanager
      taskmanager.numberOfTaskSlots: 4

x-s3-keys: &s3-keys
  AWS_REGION: us-east-1
  AWS_ACCESS_KEY_ID: dummy-key
  AWS_SECRET_ACCESS_KEY: dummy-secret

x-client: &client
  <<: *flink
  depends_on:
    catalog: {condition: service_healthy}
    jobmanager: {condition: service_healthy}
    taskmanager: {condition: service_started}
  volumes:
    - ./catalog.sql:/etc/sinter/catalog.sql:ro
    - ./ingest.sql:/etc/sinter/ingest.sql:ro
    - ./kubernetes/application/sinter.yaml:/etc/sinter/sinter.yaml:ro

services:
  # It takes its keys from the environment, and creates a bucket at the first write.
  s3:
    image: chrislusf/seaweedfs:4.18
    command: server -s3 -ip=s3 -s3.port.iceberg=0 -master.telemetry=false -volume.max=16
    environment: *s3-keys
    ports: ["127.0.0.1:8333:8333"]
    healthcheck:
      test: [CMD, curl, --fail, "http://s3:8333/healthz"]
      interval: 2s
      retries: 60

  catalog:
    image: apache/iceberg-rest-fixture:1.10.1
    depends_on:
      s3: {condition: service_healthy}
    environment:
      <<: *s3-keys
      CATALOG_WAREHOUSE: s3://lake/warehouse
      CATALOG_IO__IMPL: org.apache.iceberg.aws.s3.S3FileIO
      CATALOG_S3_ENDPOINT: http://s3:8333
      CATALOG_S3_PATH__STYLE__ACCESS: "true"
      # It keeps its tables in SQLite, where two connections lock each other out.
      CATALOG_CLIENTS: "1"
    ports: ["127.0.0.1:8181:8181"]
    healthcheck:
      test: [CMD, curl, --fail, "http://localhost:8181/v1/config"]
      interval: 2s
      retries: 60

  jobmanager:
    <<: *flink
    command: jobmanager
    ports: ["127.0.0.1:8081:8081"]
    healthcheck:
      test: [CMD, wget, --quiet, --output-document=-, "http://localhost:8081/overview"]
      interval: 2s
      retries: 60

  taskmanager:
    <<: *flink
    command: taskmanager
    depends_on: [jobmanager]

  # These two submit a job each, and exit.
  ingest:
    <<: *client
    command: sql-client.sh -i /etc/sinter/catalog.sql -f /etc/sinter/ingest.sql

  sinter:
    <<: *client
    command: >-
      flink run --detached --parallelism 2 /opt/flink/usrlib/sinter.jar
      run --config /etc/sinter/sinter.yaml
    environment: &sinter-environment
      <<: [*flink-environment, *s3-keys]
      CATALOG_URI: http://catalog:8181
      CATALOG_CREDENTIAL: dummy-client:dummy-password
      WAREHOUSE: s3://lake/warehouse
      S3_ENDPOINT: http://s3:8333

  # At http://localhost:8090, as any user, with the token as the password.
  console:
    <<: *client
    entrypoint:
      - bash
      - -c
      - >-
        exec java -Dlog4j2.configurationFile=sinter-log4j2.properties
        -cp "/opt/flink/usrlib/sinter.jar$$(printf :%s /opt/flink/lib/*.jar)" io.sinter.cli.Main "$$@"
      - sinter
    command: console --config /etc/sinter/sinter.yaml --job jobmanager:8081 --bind 0.0.0.0
    environment:
      <<: *sinter-environment
      SINTER_CONSOLE_TOKEN: dummy-console-token
    ports: ["127.0.0.1:8090:8090"]
