# From the project's root:
#   mvn -Dquick -DskipTests package
#   docker build -f docker/Dockerfile -t sinter flink-job/target/dist
# For Flink 2.1:
#   mvn -Pflink-2.1 -Dquick -DskipTests package
#   docker build -f docker/Dockerfile --build-arg FLINK_VERSION=2.1.1 -t sinter flink-job/target/flink-2.1/dist
ARG FLINK_VERSION=1.19.3
ARG FLINK_IMAGE=flink:${FLINK_VERSION}-java17
FROM ${FLINK_IMAGE}

COPY lib/ /opt/flink/lib/
# The bundle has a Log4j of its own. Flink reads lib/ in order of name, so this name lets Flink's win.
COPY opt/iceberg-aws-bundle-*.jar /opt/flink/lib/s3-iceberg-aws-bundle.jar
COPY opt/delta/ /opt/flink/lib/
COPY sinter.jar /opt/flink/usrlib/sinter.jar

# The image's user flink, by number so that Kubernetes can tell that it is not root.
USER 9999:9999
