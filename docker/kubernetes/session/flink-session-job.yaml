apiVersion: flink.apache.org/v1beta1
kind: FlinkSessionJob
metadata:
  name: sinter
spec:
  deploymentName: sinter
  job:
    # The operator fetches the jar and uploads it, so it cannot be the one in the image.
    jarURI: https://artifacts.example.com/sinter.jar
    entryClass: io.sinter.cli.Main
    # The main class runs on the session cluster's JobManager, which must have the file.
    args: [run, --config, /etc/sinter/sinter.yaml]
    parallelism: 2
    # This also has the operator submit the job again when the cluster has lost it.
    upgradeMode: stateless
  flinkConfiguration:
    restart-strategy.type: exponential-delay
    restart-strategy.exponential-delay.max-backoff: 1 min
    kubernetes.operator.job.restart.failed: "true"
    job.autoscaler.enabled: "false"
