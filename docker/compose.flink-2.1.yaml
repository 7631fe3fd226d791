# The same lake on Flink 2.1. From the project's root:
#   mvn -Pflink-2.1 -Dquick -DskipTests package
#   docker compose -f docker/compose.yaml -f docker/compose.flink-2.1.yaml up --build --detach
x-flink: &flink
  build:
    context: ../flink-job/target/flink-2.1/dist
    dockerfile: ../../../../docker/Dockerfile
    args:
      FLINK_VERSION: 2.1.1

services:
  jobmanager: *flink
  taskmanager: *flink
  ingest: *flink
  sinter: *flink
  console: *flink
