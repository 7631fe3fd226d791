apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - flink-deployment.yaml
  - console.yaml
configurations:
  - references.yaml
images:
  - name: sinter
    newName: registry.example.com/sinter
    newTag: 0.1.0
# A generated name ends in a hash of the contents, so a change to either restarts the job.
configMapGenerator:
  - name: sinter-config
    files:
      - sinter.yaml
  - name: sinter-endpoints
    literals:
      - CATALOG_URI=https://catalog.example.com
      - WAREHOUSE=s3://example/warehouse
      - S3_ENDPOINT=https://s3.example.com
      - AWS_REGION=us-east-1
