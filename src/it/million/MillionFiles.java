import static org.apache.iceberg.types.Types.NestedField.required;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.catalog.CatalogConfig;
import io.sinter.flink.ExecutionEnvironments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.types.Types;

/**
 * Makes a table of hard links, plants missing files and orphans in it, and checks what fsck, delete
 * and vacuum do, on an embedded cluster and on a remote one. Arguments: Sinter's launcher, a new
 * directory, the number of files, the heap in MB.
 */
final class MillionFiles {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()), required(2, "p", Types.IntegerType.get()));
  private static final int PER_PARTITION = 1000;
  private static final int PER_COMMIT = 20_000;
  private static final int ROWS = 10;
  private static final int MISSING = 5;
  private static final int SLOTS = 2;

  private final String launcher;
  private final Path home;
  private final int files;
  private final String heap;
  private final Table table;

  /** The files below this number are removed from the table, so that vacuum deletes them. */
  private final int removed;

  private final int orphans;
  private final Set<String> missing = new TreeSet<>();

  private MillionFiles(String[] args) {
    launcher = args[0];
    home = Path.of(args[1]);
    files = Integer.parseInt(args[2]) / PER_COMMIT * PER_COMMIT;
    heap = args[3];
    removed = files / 10;
    orphans = files / 10;
    table =
        new HadoopTables(new CatalogConfig(Map.of()).hadoop())
            .create(SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("p").build(), args[1]);
  }

  public static void main(String[] args) {
    try (MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(ExecutionEnvironments.embedded(SLOTS))
                .setNumSlotsPerTaskManager(SLOTS)
                .build())) {
      MillionFiles run = new MillionFiles(args);
      run.fill();
      cluster.start();
      run.check(cluster);
    } catch (Throwable e) {
      e.printStackTrace();
      System.out.println("FAIL");
      System.exit(1);
    }
    System.out.println("PASS");
    System.exit(0);
  }

  /** The orphans are the files from number {@link #files} on. */
  private Path path(int number) {
    SplittableRandom random = new SplittableRandom(number);
    UUID name = new UUID(random.nextLong(), random.nextLong());
    int partition = (number < files ? number : (number - files) * 10) / PER_PARTITION;
    return home.resolve("data/p=%d/00000-0-%s-00001.parquet".formatted(partition, name));
  }

  private void fill() throws IOException {
    for (int from = 0; from < files; from += PER_COMMIT) {
      AppendFiles append = table.newFastAppend();
      for (int first = from; first < from + PER_COMMIT; first += PER_PARTITION) {
        DataFile original = write(first);
        for (int number = first; number < first + PER_PARTITION; number++) {
          if (number > first) {
            Files.createLink(path(number), path(first));
          }
          append.appendFile(
              DataFiles.builder(table.spec())
                  .copy(original)
                  .withPath(path(number).toString())
                  .build());
        }
      }
      append.commit();
    }
    for (int number = 0; number < orphans; number++) {
      Files.createLink(path(files + number), path(number));
    }
    Files.writeString(home.resolve("notes.txt"), "Not the table's");
    // Entries this short would merge into manifests of 300,000, ten times what real ones hold.
    table.updateProperties().set("commit.manifest-merge.enabled", "false").commit();
    table.newDelete().deleteFromRowFilter(Expressions.lessThan("p", removed / 1000)).commit();
    SplittableRandom random = new SplittableRandom(1);
    while (missing.size() < MISSING) {
      Path file = path(random.nextInt(files / 2, files));
      Files.deleteIfExists(file);
      missing.add(file.toString());
    }
    System.out.printf(
        "%,d files, of which %,d are removed and %d missing; %,d orphans; heap %s MB%n",
        files, removed, MISSING, orphans, heap);
  }

  /** The first file of a partition, a week old. Its ids are its own number and the next few. */
  private DataFile write(int number) throws IOException {
    Path file = path(number);
    Files.createDirectories(file.getParent());
    GenericRecord partition = GenericRecord.create(table.spec().partitionType());
    partition.set(0, number / PER_PARTITION);
    var writer =
        new GenericAppenderFactory(SCHEMA, table.spec())
            .newDataWriter(
                EncryptedFiles.plainAsEncryptedOutput(
                    org.apache.iceberg.Files.localOutput(file.toFile())),
                FileFormat.PARQUET,
                partition);
    try (writer) {
      for (long id = number; id < number + ROWS; id++) {
        writer.write(GenericRecord.create(SCHEMA).copy("id", id, "p", partition.get(0)));
      }
    }
    Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(7))));
    return writer.toDataFile();
  }

  private void check(MiniCluster cluster) throws Exception {
    String vacuum = "vacuum --force --retain-hours 0 --max-deletes " + files;
    String remote = " --remote 127.0.0.1:" + cluster.getRestAddress().get().getPort();

    JsonNode checked = sinter("fsck --repair");
    expect("checked files", files - removed, checked.get("checked_files").asInt());
    expect("findings", missing, new TreeSet<>(checked.get("findings").findValuesAsText("file")));
    table.refresh();
    expect("files left", files - removed - MISSING, total("total-data-files"));

    JsonNode planned = sinter(vacuum + " --dry-run");
    Set<String> listed = new TreeSet<>();
    planned.get("files").forEach(file -> listed.add(file.asText()));
    listed.removeIf(file -> !file.endsWith(".parquet"));
    expect("data files to go", removed + MISSING + orphans, listed.size());
    listed.clear();

    JsonNode vacuumed = sinter(vacuum + remote);
    expect("unused files", planned.get("deleted_files"), vacuumed.get("deleted_files"));
    expect("orphans", orphans, vacuumed.get("orphan_files").asInt());
    expect("other files", 1, vacuumed.get("other_files").asInt());
    List<Path> wrong =
        IntStream.range(0, files + orphans)
            .filter(number -> Files.exists(path(number)) != isKept(number))
            .limit(5)
            .mapToObj(this::path)
            .toList();
    expect("files wrongly kept or deleted", List.of(), wrong);
    int jobs = cluster.listJobs().get().size();
    expect("vacuum used the cluster", true, jobs > 0);

    // The bounds of ten partitions allow a match, and one partition has it.
    String ids = "id=%d".formatted(removed + 1);
    for (int partition = 1; partition < 10; partition++) {
      int first = removed + partition * PER_PARTITION;
      ids += "\tOR\t(id>%d\tAND\tid<%d)".formatted(first + 1, first + 2);
    }
    jobs = cluster.listJobs().get().size();
    JsonNode deleted = sinter("delete --where " + ids + remote);
    expect("deleted rows", PER_PARTITION, deleted.get("deleted_rows").asInt());
    expect("delete used the cluster", true, cluster.listJobs().get().size() > jobs);
    table.refresh();
    expect("position deletes", PER_PARTITION, total("total-position-deletes"));
  }

  private boolean isKept(int number) {
    return number >= removed && number < files && !missing.contains(path(number).toString());
  }

  private int total(String key) {
    return Integer.parseInt(table.currentSnapshot().summary().get(key));
  }

  private JsonNode sinter(String arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(launcher));
    command.addAll(List.of(arguments.split(" ")));
    command.addAll(List.of(home.toString(), "--json", "--parallelism", String.valueOf(SLOTS)));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("SINTER_JAVA_OPTS", "-Xmx" + heap + "m -Dsinter.progress=info");
    long start = System.nanoTime();
    Process process = builder.start();
    JsonNode result = new ObjectMapper().readTree(process.getInputStream().readAllBytes());
    expect("exit code of " + arguments, 0, process.waitFor());
    System.out.printf("%.60s: %d s%n", arguments, (System.nanoTime() - start) / 1_000_000_000);
    return result;
  }

  private static void expect(String what, Object expected, Object found) {
    if (!expected.equals(found)) {
      throw new AssertionError("%s: expected %s, found %s".formatted(what, expected, found));
    }
  }
}
