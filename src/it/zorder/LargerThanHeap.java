import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;

/**
 * Writes a table in random order, has Sinter z-order it in a small heap, and checks the rows and
 * the files that queries must read. Arguments: Sinter's launcher, a new directory, the heap in MB.
 */
final class LargerThanHeap {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "device", Types.IntegerType.get()),
          required(2, "customer", Types.StringType.get()),
          required(3, "payload", Types.BinaryType.get()));
  private static final int VALUES = 1_000_000;
  private static final int PAYLOAD_BYTES = 200;
  private static final int FILES = 64;
  private static final int QUERIES = 50;
  private static final long MB = 1 << 20;

  private record Content(long rows, long checksum) {
    Content plus(Record row) {
      long hash = Objects.hash(row.get(0), row.get(1), row.get(2));
      return new Content(rows + 1, checksum + new SplittableRandom(hash).nextLong());
    }
  }

  public static void main(String[] args) throws Exception {
    long heap = Long.parseLong(args[2]) * MB;
    long fileBytes = 5 * heap / FILES;
    Table table =
        new HadoopTables(new Configuration())
            .create(SCHEMA, PartitionSpec.unpartitioned(), Map.of(), args[1]);
    Content written = fill(table, fileBytes);
    long bytes = Long.parseLong(table.currentSnapshot().summary().get("total-files-size"));
    System.out.printf("%,d rows in %d MB; heap %d MB%n", written.rows(), bytes / MB, heap / MB);
    require(bytes >= 5 * heap, "the table is not five times the heap");
    worstShare(table, "Before");

    String target = "target-file-size-bytes=" + fileBytes;
    ProcessBuilder sinter =
        new ProcessBuilder(
                args[0], "optimize", args[1], "--zorder-by", "device,customer", "--set", target)
            .inheritIO();
    sinter.environment().put("SINTER_JAVA_OPTS", "-Xmx" + heap);
    require(sinter.start().waitFor() == 0, "Sinter failed");

    table.refresh();
    require(worstShare(table, "After") < 0.5, "a query must read half of the files or more");
    Content read = new Content(0, 0);
    try (var rows = IcebergGenerics.read(table).build()) {
      for (Record row : rows) {
        read = read.plus(row);
      }
    }
    require(read.equals(written), "the rows changed");
    System.out.println("PASS");
    System.exit(0);
  }

  private static Content fill(Table table, long fileBytes) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    OutputFileFactory names = OutputFileFactory.builderFor(table, 0, 0).build();
    AppendFiles append = table.newAppend();
    Record blank = GenericRecord.create(SCHEMA);
    Content content = new Content(0, 0);
    for (int file = 0; file < FILES; file++) {
      var writer =
          new GenericAppenderFactory(SCHEMA)
              .newDataWriter(names.newOutputFile(), FileFormat.PARQUET, null);
      try (writer) {
        for (long i = 0; i < fileBytes / PAYLOAD_BYTES; i++) {
          byte[] payload = new byte[PAYLOAD_BYTES];
          random.nextBytes(payload);
          Record row = blank.copy();
          row.set(0, random.nextInt(VALUES));
          row.set(1, customer(random.nextInt(VALUES)));
          row.set(2, ByteBuffer.wrap(payload));
          content = content.plus(row);
          writer.write(row);
        }
      }
      append.appendFile(writer.toDataFile());
    }
    append.commit();
    return content;
  }

  private static String customer(int number) {
    return "customer-" + (VALUES + number);
  }

  /** Prints how many files a point query plans, and returns the largest share of all files. */
  private static double worstShare(Table table, String when) {
    long all = files(table, Expressions.alwaysTrue());
    List<IntFunction<Expression>> queries =
        List.of(
            value -> Expressions.equal("device", value),
            value -> Expressions.equal("customer", customer(value)));
    long worst = 0;
    for (int column = 0; column < queries.size(); column++) {
      var planned =
          IntStream.range(0, QUERIES)
              .map(query -> (2 * query + 1) * (VALUES / QUERIES / 2))
              .mapToObj(queries.get(column))
              .mapToLong(filter -> files(table, filter))
              .summaryStatistics();
      System.out.printf(
          "%s: a query on %s plans %.1f of %d files on average, and %d at most%n",
          when, SCHEMA.columns().get(column).name(), planned.getAverage(), all, planned.getMax());
      worst = Math.max(worst, planned.getMax());
    }
    return (double) worst / all;
  }

  private static long files(Table table, Expression filter) {
    var tasks = table.newScan().filter(filter).planFiles();
    return StreamSupport.stream(tasks.spliterator(), false).count();
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      System.out.println("FAIL: " + otherwise);
      System.exit(1);
    }
  }
}
