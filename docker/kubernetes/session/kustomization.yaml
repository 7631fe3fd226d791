apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../application
  - flink-session-job.yaml
patches:
  # A FlinkDeployment without a job is a session cluster.
  - target:
      kind: FlinkDeployment
    patch: |
      - op: remove
        path: /spec/job
