# Tells Kustomize where a FlinkDeployment names its image, ConfigMaps and Secrets.
images:
  - kind: FlinkDeployment
    path: spec/image
nameReference:
  - kind: ConfigMap
    version: v1
    fieldSpecs:
      - kind: FlinkDeployment
        path: spec/jobManager/podTemplate/spec/volumes/configMap/name
      - kind: FlinkDeployment
        path: spec/jobManager/podTemplate/spec/containers/envFrom/configMapRef/name
  - kind: Secret
    version: v1
    fieldSpecs:
      - kind: FlinkDeployment
        path: spec/jobManager/podTemplate/spec/containers/env/valueFrom/secretKeyRef/name
