package io.sinter.format;

import io.sinter.Internal;
import io.sinter.parquet.Fetched;
import io.sinter.table.LiveFiles;
import io.sinter.table.SinterException;
import io.sinter.table.SinterException.Code;
import io.sinter.table.TableView;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.apache.iceberg.data.orc.GenericOrcReader;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Reads every row of a file, in any format, as generic records. It applies no deletes. */
@Internal
public final class RowReader {
  /**
   * Given to Iceberg's readers as the lineage to inherit. They get inheritance wrong for Avro and
   * for compacted files, so a negative value just marks a row that stored none.
   */
  private static final long NOT_STORED = Long.MIN_VALUE;

  /** Takes each row with its position in the file. */
  public interface RowConsumer {
    void accept(int position, Record row);
  }

  private final TableView table;
  private final @Nullable NameMapping nameMapping;

  public RowReader(TableView table) {
    this.table = table;
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    this.nameMapping = mapping == null ? null : NameMappingParser.fromJson(mapping);
  }

  /**
   * Reads the whole file, in order.
   *
   * @throws SinterException unless the file yields exactly the rows that its manifest entry counts
   */
  public void read(ContentFile<?> file, Schema projection, RowConsumer consumer) {
    // By its real length: a manifest that understates it would silently cut the read short.
    InputFile input = table.io().newInputFile(file.location());
    iterate(
        file,
        input,
        projection,
        rows -> {
          for (int position = 0; rows.hasNext(); position++) {
            consumer.accept(position, rows.next());
          }
        });
  }

  void iterate(
      ContentFile<?> file,
      InputFile input,
      Schema projection,
      Consumer<Iterator<Record>> consumer) {
    try (CloseableIterable<Record> rows = reading(file, () -> open(file, input, projection));
        CloseableIterator<Record> iterator = reading(file, rows::iterator)) {
      consumer.accept(new Counted(file, projection, iterator));
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  /** Fails, rather than ends or goes on, where the file and its manifest entry disagree. */
  private static final class Counted implements Iterator<Record> {
    private final ContentFile<?> file;
    private final int lineageAt;
    private final Iterator<Record> rows;
    private int position;

    Counted(ContentFile<?> file, Schema projection, Iterator<Record> rows) {
      this.file = file;
      this.lineageAt = projection.columns().indexOf(MetadataColumns.ROW_ID);
      this.rows = rows;
    }

    @Override
    public boolean hasNext() {
      boolean more = reading(file, rows::hasNext);
      if (more != (position < file.recordCount())) {
        throw miscounted(file, more ? "more" : String.valueOf(position));
      }
      return more;
    }

    @Override
    public Record next() {
      Record row = reading(file, rows::next);
      if (lineageAt >= 0) {
        inheritLineage(file, position, row, lineageAt);
      }
      position++;
      return row;
    }
  }

  private CloseableIterable<Record> open(ContentFile<?> file, InputFile input, Schema projection) {
    Map<Integer, ?> constants = constants(file, projection);
    return switch (file.format()) {
      case PARQUET ->
          Parquet.read(input)
              .project(projection)
              .withNameMapping(nameMapping)
              .createReaderFunc(
                  type -> GenericParquetReaders.buildReader(projection, type, constants))
              .build();
      case AVRO ->
          Avro.read(input)
              .project(projection)
              .withNameMapping(nameMapping)
              .createResolvingReader(schema -> PlannedDataReader.create(schema, constants))
              .build();
      case ORC ->
          ORC.read(input)
              .project(TypeUtil.selectNot(projection, constants.keySet()))
              .withNameMapping(nameMapping)
              .createReaderFunc(type -> GenericOrcReader.buildReader(projection, type, constants))
              .build();
      default -> throw new IllegalArgumentException("Format " + file.format() + " has no rows");
    };
  }

  /** Identity partition values come from the manifest, since imported files lack those columns. */
  static Map<Integer, @Nullable Object> identityValues(TableView table, ContentFile<?> file) {
    Map<Integer, @Nullable Object> values = new HashMap<>();
    if (file instanceof DataFile) {
      List<PartitionField> fields = table.spec(file).fields();
      for (int i = 0; i < fields.size(); i++) {
        if (fields.get(i).transform().isIdentity()) {
          values.put(fields.get(i).sourceId(), file.partition().get(i, Object.class));
        }
      }
    }
    return values;
  }

  private Map<Integer, ?> constants(ContentFile<?> file, Schema projection) {
    Map<Integer, @Nullable Object> constants = identityValues(table, file);
    constants.keySet().removeIf(id -> projection.findType(id) == null);
    constants.replaceAll((id, value) -> generic(projection.findType(id), value));
    // Without them, the Avro reader does not skip stored lineage, and misreads all that follows.
    if (file.format() == FileFormat.AVRO
        || projection.findField(MetadataColumns.ROW_ID.fieldId()) != null) {
      constants.put(MetadataColumns.ROW_ID.fieldId(), NOT_STORED);
      constants.put(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), NOT_STORED);
    }
    return constants;
  }

  private static @Nullable Object generic(Type type, @Nullable Object value) {
    if (value instanceof Long nanos && type instanceof Types.TimestampNanoType timestamp) {
      return timestamp.shouldAdjustToUTC()
          ? DateTimeUtil.timestamptzFromNanos(nanos)
          : DateTimeUtil.timestampFromNanos(nanos);
    }
    return value instanceof CharSequence text
        ? text.toString()
        : GenericDataUtil.internalToGeneric(type, value);
  }

  private static void inheritLineage(ContentFile<?> file, int position, Record row, int at) {
    Long firstRowId = file.firstRowId();
    if (!(row.get(at) instanceof Long id && id >= 0)) {
      row.set(at, firstRowId == null ? null : (Long) (firstRowId + position));
    }
    if (!(row.get(at + 1) instanceof Long updated && updated >= 0)) {
      row.set(at + 1, firstRowId == null ? null : (Long) LiveFiles.sequence(file));
    }
  }

  /** Blames the file for a failure to read, but not for what the consumer does with a row. */
  private static <T extends @Nullable Object> T reading(ContentFile<?> file, Supplier<T> step) {
    try {
      return step.get();
    } catch (RuntimeException e) {
      throw unreadable(file, e);
    }
  }

  static SinterException unreadable(ContentFile<?> file, Exception cause) {
    return Fetched.unreadable(file.location(), cause);
  }

  static SinterException miscounted(ContentFile<?> file, String found) {
    return new SinterException(
        Code.DAMAGED_TABLE,
        "The manifest counts %d rows in %s, but the file has %s"
            .formatted(file.recordCount(), file.location(), found));
  }
}
