package io.sinter.verify;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.format.RowReader;
import io.sinter.table.TableView;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Hashes each row of a file to 64 bits. Equal rows hash alike whatever their file's format. */
final class RowHashes {
  /** Takes each row's hash with its position in the file. */
  interface HashConsumer {
    void accept(int position, long hash);
  }

  private final RowReader rows;
  private final Hasher64 hasher;

  RowHashes(TableView table, long seed) {
    this.rows = new RowReader(table);
    this.hasher = Hashing.komihash5_0(seed);
  }

  void read(ContentFile<?> file, Schema projection, HashConsumer consumer) {
    HashStream64 stream = hasher.hashStream();
    rows.read(
        file,
        projection,
        (position, row) -> {
          put(stream.reset(), projection.asStruct(), row);
          consumer.accept(position, stream.getAsLong());
        });
  }

  private void put(HashStream64 out, Type type, @Nullable Object value) {
    out.putBoolean(value != null);
    if (value == null) {
      return;
    }
    switch (type.typeId()) {
      case STRUCT -> putStruct(out, type.asStructType(), (StructLike) value);
      case LIST -> putList(out, type.asListType(), (List<?>) value);
      case MAP -> putMap(out, type.asMapType(), (Map<?, ?>) value);
      case BOOLEAN -> out.putBoolean((Boolean) value);
      case INTEGER, LONG -> out.putLong(((Number) value).longValue());
      case FLOAT, DOUBLE -> out.putLong(Double.doubleToLongBits(((Number) value).doubleValue()));
      case DATE -> out.putLong(((LocalDate) value).toEpochDay());
      case TIME -> out.putLong(((LocalTime) value).toNanoOfDay());
      case TIMESTAMP -> putTimestamp(out, value, 1000);
      case TIMESTAMP_NANO -> putTimestamp(out, value, 1);
      case STRING -> out.putString(value.toString());
      case UUID -> out.putUUID((UUID) value);
      case DECIMAL ->
          out.putByteArray(((BigDecimal) value).unscaledValue().toByteArray())
              .putInt(((BigDecimal) value).scale());
      case FIXED, BINARY ->
          out.putByteArray(
              value instanceof byte[] bytes ? bytes : ByteBuffers.toByteArray((ByteBuffer) value));
      default -> throw new IllegalArgumentException("Cannot verify a column of type " + type);
    }
  }

  private void putStruct(HashStream64 out, Types.StructType type, StructLike struct) {
    List<Types.NestedField> fields = type.fields();
    for (int i = 0; i < fields.size(); i++) {
      put(out, fields.get(i).type(), struct.get(i, Object.class));
    }
  }

  private void putList(HashStream64 out, Types.ListType type, List<?> list) {
    out.putInt(list.size());
    list.forEach(element -> put(out, type.elementType(), element));
  }

  /** Not every format's reader keeps the order of a map. */
  private void putMap(HashStream64 out, Types.MapType type, Map<?, ?> map) {
    HashStream64 entry = hasher.hashStream();
    long sum = 0;
    for (Map.Entry<?, ?> pair : map.entrySet()) {
      put(entry.reset(), type.keyType(), pair.getKey());
      put(entry, type.valueType(), pair.getValue());
      sum += entry.getAsLong();
    }
    out.putInt(map.size()).putLong(sum);
  }

  /** At the column's precision: an imported INT96 value may have digits that no query sees. */
  private static void putTimestamp(HashStream64 out, Object value, int unitNanos) {
    Instant instant =
        value instanceof OffsetDateTime zoned
            ? zoned.toInstant()
            : ((LocalDateTime) value).toInstant(ZoneOffset.UTC);
    out.putLong(instant.getEpochSecond()).putInt(instant.getNano() / unitNanos);
  }
}
