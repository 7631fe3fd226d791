package io.sinter.delta.log;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.NormalizedLocation;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.DelegateFileIO;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** S3, where a commit is a conditional put. */
@Internal
public final class S3LogStore implements LogStore {
  /** The catalog property by which the user says that every other writer commits likewise. */
  public static final String CONDITIONAL_WRITES = "delta.s3-conditional-writes";

  private static final int FORBIDDEN = 403;
  private static final int PRECONDITION_FAILED = 412;

  private final S3FileIO io = new S3FileIO();
  private final boolean othersAreConditional;

  public S3LogStore(Map<String, String> catalogProperties) {
    io.initialize(catalogProperties);
    this.othersAreConditional =
        Boolean.parseBoolean(catalogProperties.getOrDefault(CONDITIONAL_WRITES, "").strip());
  }

  @Override
  public DelegateFileIO io() {
    return io;
  }

  private static String bucket(String location) {
    return NormalizedLocation.of(location).authority();
  }

  private static String key(String location) {
    return NormalizedLocation.of(location).path().substring(1);
  }

  private static String prefix(String directory) {
    return key(directory).isEmpty() ? "" : key(directory) + "/";
  }

  @Override
  public List<Listed> list(String directory, String from) {
    String prefix = prefix(directory);
    // The store lists what comes after a key, and the name's own start comes before the name.
    String after = prefix + StringUtils.chop(from);
    return io
        .client()
        .listObjectsV2Paginator(
            request ->
                request.bucket(bucket(directory)).prefix(prefix).delimiter("/").startAfter(after))
        .contents()
        .stream()
        .map(
            each ->
                new Listed(
                    each.key().substring(prefix.length()),
                    each.size(),
                    each.lastModified().toEpochMilli()))
        .filter(each -> !each.name().isEmpty() && each.name().compareTo(from) >= 0)
        .sorted(Comparator.comparing(Listed::name))
        .toList();
  }

  @Override
  public List<String> directories(String directory) {
    String prefix = prefix(directory);
    return io
        .client()
        .listObjectsV2Paginator(
            request -> request.bucket(bucket(directory)).prefix(prefix).delimiter("/"))
        .commonPrefixes()
        .stream()
        .map(each -> StringUtils.chop(each.prefix().substring(prefix.length())))
        .toList();
  }

  @Override
  public boolean hasDirectory(String directory) {
    return !io.client()
        .listObjectsV2(
            request -> request.bucket(bucket(directory)).prefix(prefix(directory)).maxKeys(1))
        .contents()
        .isEmpty();
  }

  @Override
  public Optional<Stored> read(String location) {
    try {
      ResponseBytes<GetObjectResponse> reply =
          io.client()
              .getObjectAsBytes(request -> request.bucket(bucket(location)).key(key(location)));
      return Optional.of(
          new Stored(
              reply.asByteArrayUnsafe(),
              reply.response().lastModified().toEpochMilli(),
              reply.response().eTag()));
    } catch (NoSuchKeyException missing) {
      return Optional.empty();
    }
  }

  @Override
  public Optional<String> tag(String location) {
    try {
      return Optional.of(
          io.client()
              .headObject(request -> request.bucket(bucket(location)).key(key(location)))
              .eTag());
    } catch (NoSuchKeyException missing) {
      return Optional.empty();
    }
  }

  /**
   * The client retries by itself, so any other error may follow a put that is still on its way.
   * Even a conflict may be with that one.
   */
  @Override
  public boolean putIfAbsent(String location, byte[] bytes) {
    try {
      io.client()
          .putObject(
              request -> put(request, location).ifNoneMatch("*"), RequestBody.fromBytes(bytes));
      return true;
    } catch (S3Exception e) {
      if (e.statusCode() == PRECONDITION_FAILED) {
        return false;
      } else if (e.statusCode() == FORBIDDEN && Objects.equals(e.numAttempts(), 1)) {
        throw new CommitRefusal(e);
      }
      throw new CommitStateUnknownException(e);
    } catch (RuntimeException e) {
      throw new CommitStateUnknownException(e);
    }
  }

  @Override
  public void overwrite(String location, byte[] bytes) {
    io.client().putObject(request -> put(request, location), RequestBody.fromBytes(bytes));
  }

  /** Encrypted as Iceberg's properties ask for the data files. */
  private PutObjectRequest.Builder put(PutObjectRequest.Builder request, String location) {
    S3FileIOProperties asked = new S3FileIOProperties(io.properties());
    request.bucket(bucket(location)).key(key(location)).acl(asked.acl());
    return switch (asked.sseType().toLowerCase(Locale.ROOT)) {
      case S3FileIOProperties.SSE_TYPE_NONE -> request;
      case S3FileIOProperties.SSE_TYPE_S3 -> request.serverSideEncryption("AES256");
      case S3FileIOProperties.SSE_TYPE_KMS ->
          request.serverSideEncryption("aws:kms").ssekmsKeyId(asked.sseKey());
      default ->
          throw new CommitRefusal(
              SinterException.badInput(
                  "Cannot write a Delta log with s3.sse.type " + asked.sseType()));
    };
  }

  @Override
  public Optional<String> checkAtomicCommits(String table) {
    if (!othersAreConditional) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          ("Cannot write to %s: on S3, a writer without conditional puts could overwrite a commit,"
                  + " as Spark's default log store does. If every writer uses them, set the catalog property %s=true")
              .formatted(table, CONDITIONAL_WRITES));
    }
    return Optional.empty();
  }
}
