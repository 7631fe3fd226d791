# The console, beside the job: kubectl port-forward service/sinter-console 8090
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sinter-console
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sinter-console
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sinter-console
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: console
          image: sinter
          # Like Flink, the shell takes the jars in order of name. Java's own wildcard does not.
          command:
            - bash
            - -c
            - >-
              exec java -XX:MaxRAMPercentage=70 -Dlog4j2.configurationFile=sinter-log4j2.properties
              -cp "/opt/flink/usrlib/sinter.jar$(printf :%s /opt/flink/lib/*.jar)" io.sinter.cli.Main "$@"
            - sinter
          # The operator names the job's service after the FlinkDeployment.
          args: [console, --config, /etc/sinter/sinter.yaml, --job, "sinter-rest:8081",
                 --bind, 0.0.0.0, --allow-host, sinter-console]
          ports:
            - containerPort: 8090
          readinessProbe:
            tcpSocket: {port: 8090}
          envFrom:
            - configMapRef:
                name: sinter-endpoints
            # The job's variables, and SINTER_CONSOLE_TOKEN. Credentials that only read are enough.
            - secretRef:
                name: sinter-credentials
          volumeMounts:
            - name: sinter-config
              mountPath: /etc/sinter
              readOnly: true
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
      volumes:
        - name: sinter-config
          configMap:
            name: sinter-config
---
apiVersion: v1
kind: Service
metadata:
  name: sinter-console
spec:
  selector:
    app.kubernetes.io/name: sinter-console
  ports:
    - port: 8090
