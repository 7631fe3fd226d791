package io.sinter.foreign;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.format.check.FileCheck;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.testing.Compactor;
import io.sinter.testing.TableBuilder;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReadStore;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.Group;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.iceberg.shaded.org.apache.parquet.io.ColumnIOFactory;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalInputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalOutputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.StringLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageTypeParser;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A table of files that others wrote. Parquet's example writer and reader stand on both sides of
 * Sinter, since Iceberg's generic reader misreads such files.
 */
final class ForeignTable {
  final TestTable table;
  private final Path directory;
  private int files;

  ForeignTable(Path directory, TableBuilder builder) {
    this.directory = directory;
    this.table = builder.at(directory.resolve("table"));
  }

  /** With a name mapping. */
  static ForeignTable of(Path directory, NestedField... columns) {
    return new ForeignTable(directory, TestTable.builder().schema(new Schema(columns))).mapped();
  }

  ForeignTable mapped() {
    String mapping = NameMappingParser.toJson(MappingUtil.create(table.table().schema()));
    return set(TableProperties.DEFAULT_NAME_MAPPING, mapping);
  }

  ForeignTable set(String property, String value) {
    table.table().updateProperties().set(property, value).commit();
    return this;
  }

  Path newFile(FileFormat format) {
    return directory.resolve(format.addExtension("file-" + ++files));
  }

  /** Adds a Parquet file with these fields, which has a row for each function. */
  @SafeVarargs
  final Path add(String fields, Consumer<Group>... rows) {
    return add(write(fields, builder -> builder, List.of(rows)), rows.length);
  }

  Path write(
      String fields,
      UnaryOperator<ExampleParquetWriter.Builder> layout,
      List<Consumer<Group>> rows) {
    MessageType type = MessageTypeParser.parseMessageType("message m {" + fields + "}");
    Path file = newFile(FileFormat.PARQUET);
    var builder =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withConf(new Configuration(false))
            .withType(type);
    try (var writer = layout.apply(builder).build()) {
      for (Consumer<Group> row : rows) {
        Group group = new SimpleGroup(type);
        row.accept(group);
        writer.write(group);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file;
  }

  Path add(Path file, long rows, String... partition) {
    DataFiles.Builder entry =
        DataFiles.builder(table.table().spec())
            .withPath(file.toString())
            .withFileSizeInBytes(file.toFile().length())
            .withRecordCount(rows);
    if (partition.length > 0) {
      entry.withPartitionValues(List.of(partition));
    }
    table.table().newAppend().appendFile(entry.build()).commit();
    return file;
  }

  /** Rewrites every file, and returns the rows. */
  List<String> compacted(String... options) {
    return after(new Compactor(table, ArrayUtils.add(options, "rewrite-all=true")));
  }

  List<String> after(Compactor compactor) {
    assertThat(compactor.run().problem()).isNull();
    assertThat(table.deleteFiles()).isEmpty();
    assertThat(table.dataFiles()).allMatch(file -> file.location().contains("sinter-"));
    return table.dataFiles().stream()
        .filter(file -> file.format() == FileFormat.PARQUET)
        .flatMap(file -> read(Path.of(file.location())).stream())
        .toList();
  }

  /** Requires that the check and the rewrite both set the file aside, and returns the reason. */
  String setAside(Path file, String... options) {
    long head = table.snapshot().snapshotId();
    Compactor compactor = new Compactor(table, ArrayUtils.add(options, "rewrite-all=true"));
    Problem problem = compactor.run().problem();
    String reason = reason(file);

    assertThat(problem.code()).as(problem.message()).isEqualTo(Code.UNSUPPORTED_FILE);
    assertThat(problem.message()).contains(reason);
    assertThat(table.snapshot().snapshotId()).isEqualTo(head);
    assertThat(compactor.leftovers()).isEmpty();
    return reason;
  }

  /** Why the check sets the file aside. */
  String reason(Path file) {
    TablePolicy policy = JobSettings.NONE.resolve(table.table().properties());
    String message =
        FileCheck.unsupported(table.view(), policy, table.dataFiles())
            .get(file.toString())
            .message();
    assertThat(message).startsWith("Set aside " + file + ": ");
    return StringUtils.substringAfter(message, file + ": ");
  }

  static List<String> read(Path file) {
    List<String> rows = new ArrayList<>();
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
      MessageType type = reader.getFileMetaData().getSchema();
      for (PageReadStore pages; (pages = reader.readNextRowGroup()) != null; ) {
        var records =
            new ColumnIOFactory()
                .getColumnIO(type)
                .getRecordReader(pages, new GroupRecordConverter(type));
        for (long row = 0; row < pages.getRowCount(); row++) {
          rows.add(fields(records.read()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  /** As stored: numbers as they are, bytes as Latin-1 or in hexadecimal, and no lineage. */
  private static String fields(Group group) {
    return IntStream.range(0, group.getType().getFieldCount())
        .filter(field -> !group.getType().getFieldName(field).startsWith("_"))
        .mapToObj(field -> group.getFieldRepetitionCount(field) == 0 ? "null" : value(group, field))
        .collect(Collectors.joining(" "));
  }

  private static String value(Group parent, int field) {
    Type type = parent.getType().getType(field);
    if (!type.isPrimitive()) {
      Group group = parent.getGroup(field, 0);
      return type.getLogicalTypeAnnotation() == null
          ? "(" + fields(group) + ")"
          : IntStream.range(0, group.getFieldRepetitionCount(0))
              .mapToObj(entry -> fields(group.getGroup(0, entry)))
              .collect(Collectors.joining(", ", "[", "]"));
    } else if (type.asPrimitiveType().getPrimitiveTypeName().javaType != Binary.class) {
      return parent.getValueToString(field, 0);
    }
    byte[] bytes = parent.getBinary(field, 0).getBytes();
    return type.getLogicalTypeAnnotation() instanceof StringLogicalTypeAnnotation
        ? new String(bytes, StandardCharsets.ISO_8859_1)
        : HexFormat.of().formatHex(bytes);
  }

  static Binary hex(String digits) {
    return Binary.fromConstantByteArray(HexFormat.of().parseHex(digits));
  }
}
