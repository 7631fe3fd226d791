# Keeps every table that has sinter.enabled=true.
catalog:
  catalog-type: rest
  uri: ${CATALOG_URI}
  rest.auth.type: oauth2
  # CLIENT_ID:SECRET
  credential: ${CATALOG_CREDENTIAL}
  warehouse: ${WAREHOUSE}
  io-impl: org.apache.iceberg.aws.s3.S3FileIO
  client.region: ${AWS_REGION}
  s3.endpoint: ${S3_ENDPOINT}
  s3.path-style-access: true
  s3.access-key-id: ${AWS_ACCESS_KEY_ID}
  s3.secret-access-key: ${AWS_SECRET_ACCESS_KEY}
