package io.sinter.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.NormalizedLocation;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32;
import org.apache.commons.lang3.StringUtils;

/**
 * Where a deletion vector is. In its file, a length, the vector and a checksum follow each other
 * exactly as in one of Iceberg's blobs.
 *
 * @param size of the vector alone
 */
@Internal
public record VectorDescriptor(
    String storageType, String pathOrInline, long offset, int size, long cardinality) {
  /** The first byte of a file of vectors. */
  public static final byte FILE_VERSION = 1;

  private static final String PREFIX = "deletion_vector_";
  private static final String SUFFIX = ".bin";
  private static final int FRAME_BYTES = 2 * Integer.BYTES;

  public static Optional<VectorDescriptor> of(JsonNode fileAction) {
    return Optional.of(fileAction.path("deletionVector"))
        .filter(JsonNode::isObject)
        .map(
            json ->
                new VectorDescriptor(
                    json.path("storageType").asText(),
                    json.path("pathOrInlineDv").asText(),
                    json.path("offset").asLong(),
                    json.path("sizeInBytes").asInt(),
                    json.path("cardinality").asLong()));
  }

  /** For a blob in a file of the table's own directory that has a {@link #newFileName}. */
  public static VectorDescriptor ofBlob(
      String location, long offset, long blobBytes, long cardinality) {
    UUID id =
        UUID.fromString(
            StringUtils.substringBetween(NormalizedLocation.of(location).name(), PREFIX, SUFFIX));
    return new VectorDescriptor(
        "u",
        Base85Codec.encodeUUID(id),
        offset,
        Math.toIntExact(blobBytes - FRAME_BYTES),
        cardinality);
  }

  public static String newFileName() {
    return fileName(UUID.randomUUID());
  }

  public static boolean isFileName(String name) {
    return name.startsWith(PREFIX) && name.endsWith(SUFFIX);
  }

  private static String fileName(UUID id) {
    return PREFIX + id + SUFFIX;
  }

  /** Empty if it is inline. */
  public Optional<String> file(LogDirectory log) {
    int split = pathOrInline.length() - Base85Codec.ENCODED_UUID_LENGTH;
    return switch (storageType) {
      case "i" -> Optional.empty();
      case "p" -> Optional.of(log.resolve(pathOrInline));
      case "u" ->
          Optional.of(
              log.table()
                  + "/"
                  + (split > 0 ? pathOrInline.substring(0, split) + "/" : "")
                  + fileName(Base85Codec.decodeUUID(pathOrInline.substring(split))));
      default ->
          throw new SinterException(
              Code.UNSUPPORTED_TABLE,
              "A deletion vector has the unknown storage type '" + storageType + "'");
    };
  }

  public long blobBytes() {
    return (long) size + FRAME_BYTES;
  }

  /** The blob that a file would hold for this inline vector. */
  public byte[] inlineBlob() {
    return blob(Base85Codec.decodeBytes(pathOrInline, size));
  }

  /** A serialized vector, between its length and its checksum. */
  public static byte[] blob(byte[] vector) {
    CRC32 checksum = new CRC32();
    checksum.update(vector);
    return ByteBuffer.allocate(vector.length + FRAME_BYTES)
        .putInt(vector.length)
        .put(vector)
        .putInt((int) checksum.getValue())
        .array();
  }

  public ObjectNode toJson() {
    return LogJson.object()
        .put("storageType", storageType)
        .put("pathOrInlineDv", pathOrInline)
        .put("offset", offset)
        .put("sizeInBytes", size)
        .put("cardinality", cardinality);
  }
}
