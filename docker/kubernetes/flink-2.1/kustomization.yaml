# For an image that was built for Flink 2.1. Add this to the kustomization.yaml that you apply:
#   components: [../flink-2.1]
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target:
      kind: FlinkDeployment
    patch: |
      - op: replace
        path: /spec/flinkVersion
        value: v2_1
