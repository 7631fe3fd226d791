package io.sinter.format.check;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.format.FileScan;
import io.sinter.format.check.FileFinding.Fault;
import io.sinter.format.deletes.PositionReader;
import io.sinter.format.parquet.read.FooterSummary;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Compares a stored file with its manifest entry, as a rule reading only its ends. A file is called
 * damaged only on the store's definite answer: any other failure makes it unreadable, which is not
 * repaired.
 */
@Internal
public final class FileProbe {
  private static final Map<FileFormat, String> MAGIC =
      Map.of(
          FileFormat.PARQUET,
          "PAR",
          FileFormat.AVRO,
          "Obj",
          FileFormat.ORC,
          "ORC",
          FileFormat.PUFFIN,
          "PFA");

  private FileProbe() {}

  /** How the file's contents were lost; empty unless that is definite. */
  public static Optional<String> loss(TableView table, ContentFile<?> file) {
    return probe(table, file)
        .filter(FileFinding::losesRows)
        .map(
            found ->
                found.fault().label()
                    + (found.detail().isEmpty() ? "" : " (" + found.detail() + ")"));
  }

  /** Bounds are compared only if the entry has its statistics. */
  public static Optional<FileFinding> probe(TableView table, ContentFile<?> file) {
    InputFile input = table.io().newInputFile(file.location());
    try {
      if (!input.exists()) {
        return Optional.of(FileFinding.of(table, file, Fault.MISSING, ""));
      }
      if (table.isDelta() && file instanceof DeleteFile vector) {
        return ofDeltaVector(table, vector, input);
      } else if (input.getLength() != file.fileSizeInBytes()) {
        return Optional.of(ofAnotherLength(table, file, input));
      }
      return Optional.ofNullable(difference(table, file, input))
          .map(detail -> FileFinding.of(table, file, Fault.OVERWRITTEN, detail));
    } catch (IOException | RuntimeException e) {
      Fault fault =
          ExceptionUtils.indexOfType(e, ChecksumException.class) >= 0
              ? Fault.OVERWRITTEN
              : Fault.UNREADABLE;
      return Optional.of(FileFinding.of(table, file, fault, Problem.of(e).message()));
    }
  }

  /** Its file has no magic, and may go on with other vectors. */
  private static Optional<FileFinding> ofDeltaVector(
      TableView table, DeleteFile vector, InputFile input) {
    if (input.getLength() < vector.fileSizeInBytes()) {
      return Optional.of(
          FileFinding.of(table, vector, Fault.TRUNCATED, input.getLength() + " bytes"));
    }
    new PositionReader(table).read(vector);
    return Optional.empty();
  }

  /** Some writers have recorded wrong sizes, and a repair must not drop their sound files. */
  private static FileFinding ofAnotherLength(
      TableView table, ContentFile<?> file, InputFile input) {
    String sizes = "%d bytes, not %d".formatted(input.getLength(), file.fileSizeInBytes());
    if (hasItsRows(table, file, input)) {
      return FileFinding.of(table, file, Fault.INCONSISTENT, sizes + ", but with the rows listed");
    }
    boolean shorter = input.getLength() < file.fileSizeInBytes();
    return FileFinding.of(table, file, shorter ? Fault.TRUNCATED : Fault.OVERWRITTEN, sizes);
  }

  private static boolean hasItsRows(TableView table, ContentFile<?> file, InputFile input) {
    try {
      if (file.keyMetadata() != null || difference(table, file, input) != null) {
        return false;
      }
      if (file.format() == FileFormat.AVRO || file.format() == FileFormat.ORC) {
        FileScan.countRows(table, file);
      }
      return true;
    } catch (IOException | RuntimeException damaged) {
      return false;
    }
  }

  private static @Nullable String difference(TableView table, ContentFile<?> file, InputFile input)
      throws IOException {
    if (file.keyMetadata() != null) {
      return null;
    }
    boolean isParquet = file.format() == FileFormat.PARQUET;
    try (SeekableInputStream in = input.newStream()) {
      if (!hasMagic(in, 0, file) || (isParquet && !hasMagic(in, input.getLength() - 4, file))) {
        return "it is not " + file.format();
      }
    }
    if (file instanceof DeleteFile vector && ContentFileUtil.isDV(vector)) {
      new PositionReader(table).read(vector);
    }
    return isParquet ? footerDifference(table, file, input) : null;
  }

  private static boolean hasMagic(SeekableInputStream in, long position, ContentFile<?> file)
      throws IOException {
    in.seek(position);
    return new String(in.readNBytes(3), StandardCharsets.US_ASCII).equals(MAGIC.get(file.format()));
  }

  private static @Nullable String footerDifference(
      TableView table, ContentFile<?> file, InputFile input) throws IOException {
    FooterSummary stored = FooterSummary.of(input);
    if (stored.rows() != file.recordCount()) {
      return "%d rows, not %d".formatted(stored.rows(), file.recordCount());
    }
    // The footer is read by field id, which in a Delta table need not be the column's.
    for (Types.NestedField column :
        table.isDelta() ? List.<Types.NestedField>of() : table.metadata().schema().columns()) {
      LongSummaryStatistics range = stored.ranges().get(column.fieldId());
      Type.TypeID type = column.type().typeId();
      if (range != null
          && (type == Type.TypeID.INTEGER || type == Type.TypeID.LONG)
          && (range.getMin() < bound(file.lowerBounds(), column, Long.MIN_VALUE)
              || range.getMax() > bound(file.upperBounds(), column, Long.MAX_VALUE))) {
        return "column " + column.name() + " has values outside the manifest's bounds";
      }
    }
    return null;
  }

  private static long bound(
      @Nullable Map<Integer, ByteBuffer> listed, Types.NestedField column, long otherwise) {
    ByteBuffer bound = listed == null ? null : listed.get(column.fieldId());
    return bound == null
        ? otherwise
        : Conversions.<Long>fromByteBuffer(Types.LongType.get(), bound);
  }
}
