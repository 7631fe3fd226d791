package io.sinter.snapshot;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Refuses a manifest whose {@code fixed} partition values Iceberg would misread.
 *
 * <p>Since 1.9, Iceberg's Java library puts a length before each such value, which Avro's encoding
 * does not have. In a manifest without those lengths, it takes a value's first bytes for one.
 */
@Internal
public final class FixedPartitionCheck {
  private static final Schema STATUS =
      new Schema(NestedField.required(0, "status", Types.IntegerType.get()));

  private FixedPartitionCheck() {}

  public static void check(TableView table, ManifestFile manifest) {
    List<NestedField> fixed =
        table.spec(manifest.partitionSpecId()).partitionType().fields().stream()
            .filter(field -> field.type().typeId() == TypeID.FIXED)
            .toList();
    if (!fixed.isEmpty() && !decodes(fetch(table, manifest), fixed)) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          ("Cannot read %s: unless it is damaged, it stores fixed partition field %s as Iceberg for"
                  + " Java did before 1.9 and other libraries do, which Iceberg for Java now"
                  + " misreads. Maintain the table with the engine that wrote it")
              .formatted(manifest.path(), fixed.get(0).name()));
    }
  }

  /** Into memory, so that a failure of the store is not taken for one of the file. */
  private static InputFile fetch(TableView table, ManifestFile manifest) {
    try (InputStream in = table.io().newInputFile(manifest.path()).newStream()) {
      return new InMemoryInputFile(in.readAllBytes());
    } catch (IOException | RuntimeException e) {
      throw ManifestCache.unreadable(manifest.path(), e);
    }
  }

  private static boolean decodes(InputFile manifest, List<NestedField> fixed) {
    NestedField partition =
        NestedField.required(DataFile.PARTITION_ID, DataFile.PARTITION_NAME, StructType.of(fixed));
    Schema values = new Schema(NestedField.required(2, "data_file", StructType.of(partition)));
    // The first pass skips the values, since to read one allocates whatever length it seems to
    // have.
    return all(manifest, STATUS, entry -> true)
        && all(
            manifest,
            values,
            entry -> fits(entry.get(0, StructLike.class).get(0, StructLike.class), fixed));
  }

  private static boolean all(InputFile manifest, Schema projection, Predicate<StructLike> test) {
    try (CloseableIterable<StructLike> entries =
        InternalData.read(FileFormat.AVRO, manifest).project(projection).build()) {
      return StreamSupport.stream(entries.spliterator(), false).allMatch(test);
    } catch (IOException | RuntimeException misaligned) {
      return false;
    }
  }

  private static boolean fits(StructLike tuple, List<NestedField> fixed) {
    return IntStream.range(0, fixed.size())
        .allMatch(
            i -> {
              ByteBuffer value = tuple.get(i, ByteBuffer.class);
              return value == null
                  || value.remaining() == ((Types.FixedType) fixed.get(i).type()).length();
            });
  }
}
