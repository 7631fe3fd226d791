package io.sinter.snapshot;

import io.sinter.Internal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** A partition of one spec. Values are widened, so equality survives a type promotion. */
@Internal
public record Partition(int specId, List<@Nullable Object> values) {
  public static Partition of(ContentFile<?> file) {
    StructLike tuple = file.partition();
    @Nullable Object[] values = new Object[tuple.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = widen(tuple.get(i, Object.class));
    }
    // Under a spec of void fields, a manifest has a null for each and a new file no tuple at all.
    if (Arrays.stream(values).allMatch(Objects::isNull)) {
      return new Partition(file.specId(), List.of());
    }
    return new Partition(file.specId(), Collections.unmodifiableList(Arrays.asList(values)));
  }

  /** In the types of its spec's fields, as Iceberg's evaluators want it. */
  public StructLike tuple(PartitionSpec spec) {
    StructLike tuple = GenericRecord.create(spec.partitionType());
    for (int i = 0; i < values.size(); i++) {
      tuple.set(i, narrow(values.get(i), spec.partitionType().fields().get(i).type()));
    }
    return tuple;
  }

  private static @Nullable Object narrow(@Nullable Object value, Type type) {
    Class<?> javaClass = type.typeId().javaClass();
    if (javaClass == Integer.class && value instanceof Long number) {
      return number.intValue();
    } else if (javaClass == Float.class && value instanceof Double number) {
      return number.floatValue();
    }
    return value;
  }

  private static @Nullable Object widen(@Nullable Object value) {
    if (value instanceof Integer number) {
      return number.longValue();
    } else if (value instanceof Float number) {
      return number.doubleValue();
    } else if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    }
    return value instanceof CharSequence text ? text.toString() : value;
  }
}
