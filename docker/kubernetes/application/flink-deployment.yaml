apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: sinter
spec:
  image: sinter
  flinkVersion: v1_19
  # The operator's Helm chart creates it.
  serviceAccount: flink
  job:
    jarURI: local:///opt/flink/usrlib/sinter.jar
    entryClass: io.sinter.cli.Main
    args: [run, --config, /etc/sinter/sinter.yaml]
    parallelism: 2
    # The tables are the only state, so the job needs no checkpoints, savepoints or high availability.
    upgradeMode: stateless
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: "2"
    # Sinter works on the heap, and Flink would set 40% aside for state.
    taskmanager.memory.managed.size: "0"
    restart-strategy.type: exponential-delay
    restart-strategy.exponential-delay.max-backoff: 1 min
    # The main class fails if the catalog is down as it starts, and no restart strategy covers that.
    kubernetes.operator.job.restart.failed: "true"
    # Rewrites run beside the task threads, whose busy time is what the autoscaler goes by.
    job.autoscaler.enabled: "false"
    metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
    metrics.reporter.prom.port: "9249"
    # Otherwise the table db.orders is labelled db_orders.
    metrics.reporter.prom.filterLabelValueCharacters: "false"
    # The operator mounts its own configuration over the image's, which had what Java 17 needs.
    env.java.opts.all: >-
      --add-exports=java.base/sun.net.util=ALL-UNNAMED
      --add-exports=java.rmi/sun.rmi.registry=ALL-UNNAMED
      --add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED
      --add-opens=java.base/java.io=ALL-UNNAMED
      --add-opens=java.base/java.lang=ALL-UNNAMED
      --add-opens=java.base/java.lang.reflect=ALL-UNNAMED
      --add-opens=java.base/java.net=ALL-UNNAMED
      --add-opens=java.base/java.nio=ALL-UNNAMED
      --add-opens=java.base/java.text=ALL-UNNAMED
      --add-opens=java.base/java.time=ALL-UNNAMED
      --add-opens=java.base/java.util=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED
      --add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED
      --add-opens=java.base/sun.nio.ch=ALL-UNNAMED
  podTemplate:
    metadata:
      labels:
        app.kubernetes.io/name: sinter
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9249"
    spec:
      securityContext:
        runAsNonRoot: true
        # The image's user flink.
        runAsUser: 9999
        runAsGroup: 9999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: flink-main-container
          ports:
            - name: metrics
              containerPort: 9249
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
  jobManager:
    resource:
      cpu: 1
      memory: 1600m
    # Only the JobManager reads sinter.yaml and its variables. TaskManagers get them in the job graph.
    podTemplate:
      spec:
        containers:
          - name: flink-main-container
            envFrom:
              - configMapRef:
                  name: sinter-endpoints
            env:
              - name: CATALOG_CREDENTIAL
                valueFrom:
                  secretKeyRef: {name: sinter-credentials, key: CATALOG_CREDENTIAL}
              - name: AWS_ACCESS_KEY_ID
                valueFrom:
                  secretKeyRef: {name: sinter-credentials, key: AWS_ACCESS_KEY_ID}
              - name: AWS_SECRET_ACCESS_KEY
                valueFrom:
                  secretKeyRef: {name: sinter-credentials, key: AWS_SECRET_ACCESS_KEY}
            volumeMounts:
              - name: sinter-config
                mountPath: /etc/sinter
                readOnly: true
        volumes:
          - name: sinter-config
            configMap:
              name: sinter-config
  taskManager:
    resource:
      cpu: 2
      memory: 4096m
