# From the project's root:
#   mvn -Dquick -DskipTests package
#   docker build -f docker/Dockerfile -t sinter flink-job/target/dist
FROM flink:1.19.3-java17

COPY --chown=flink:flink lib/ /opt/flink/lib/
COPY --chown=flink:flink sinter.jar /opt/flink/usrlib/sinter.jar
