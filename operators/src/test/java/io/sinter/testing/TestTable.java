package io.sinter.testing;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * A real table, written as other engines write it and read by Iceberg's stock reader. Methods that
 * look at the table refresh it first.
 *
 * <pre>{@code
 * TestTable orders = TestTable.builder().partitioned(spec -> spec.identity("region")).at(dir);
 * orders.append(orders.rows(0, 100, "first"));
 * orders.upsert(orders.rows(50, 60, "second"));
 * orders.deleteByPosition(TestTable.idIn(3, 4));
 * List<List<Object>> before = orders.head().rows();
 * }</pre>
 */
public final class TestTable {
  public static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "region", Types.StringType.get()),
          optional(3, "value", Types.StringType.get()));

  private final TableName name;
  private final Table table;
  private final String branch;
  private final TestFiles files;

  public TestTable(TableName name, Table table) {
    this(name, table, SnapshotRef.MAIN_BRANCH);
  }

  private TestTable(TableName name, Table table, String branch) {
    this.name = name;
    this.table = table;
    this.branch = branch;
    this.files = new TestFiles(table);
  }

  public static TableBuilder builder() {
    return new TableBuilder();
  }

  /** The same table, written and read on another branch. */
  public TestTable onBranch(String otherBranch) {
    return new TestTable(name, table, otherBranch);
  }

  public TableName name() {
    return name;
  }

  public Table table() {
    table.refresh();
    return table;
  }

  /** The table as Sinter sees it now. */
  public TableView view() {
    return new TableHandle(name, ((HasTableOperations) table())::operations).refresh();
  }

  public TestFiles files() {
    return files;
  }

  /** A row of the current schema. Columns beyond the values are null. */
  public Record row(Object... values) {
    Record row = GenericRecord.create(table.schema());
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row;
  }

  /** Rows of {@link #SCHEMA}, up to but not including an id: even ids in "eu", odd in "us". */
  public List<Record> rows(long fromId, long toId, String value) {
    return LongStream.range(fromId, toId).mapToObj(id -> row(id, region(id), value)).toList();
  }

  public static Predicate<Record> idIn(long... ids) {
    return row ->
        Arrays.stream(ids).anyMatch(id -> id == ((Number) row.getField("id")).longValue());
  }

  private static String region(long id) {
    return id % 2 == 0 ? "eu" : "us";
  }

  /** Appends one file for each partition. */
  public List<DataFile> append(List<Record> rows) {
    List<DataFile> added = files.data(rows);
    AppendFiles append = table.newAppend().toBranch(branch);
    added.forEach(append::appendFile);
    append.commit();
    return added;
  }

  /**
   * One checkpoint of Flink's upsert sink: the rows, an equality delete for every key, and a
   * position delete for each row whose key comes again. The key is {@code id} unless given.
   */
  public List<DataFile> upsert(List<Record> rows, String... keyColumns) {
    String[] keys = keyColumns.length == 0 ? new String[] {"id"} : keyColumns;
    Types.StructType keyType = table.schema().select(keys).asStruct();
    List<DataFile> data = new ArrayList<>();
    List<DeleteFile> deletes = new ArrayList<>(files.equalityDeletes(rows, keys));
    for (var part : TestFiles.byPartition(table.spec(), rows).entrySet()) {
      DataFile file = files.data(table.spec(), part.getKey(), part.getValue());
      Map<List<Object>, Position> latest = new HashMap<>();
      List<Position> replaced = new ArrayList<>();
      long position = 0;
      for (Record row : part.getValue()) {
        List<Object> key = StockReader.values(TestFiles.project(row, keyType));
        Stream.ofNullable(latest.put(key, new Position(file, position++))).forEach(replaced::add);
      }
      data.add(file);
      if (!replaced.isEmpty()) {
        deletes.addAll(isV3() ? files.vectors(replaced) : List.of(fileScoped(replaced)));
      }
    }
    commit(data, deletes);
    return data;
  }

  /** Commits equality deletes on {@code id}, for rows as {@link #rows} makes them. */
  public List<DeleteFile> deleteByEquality(long... ids) {
    return deleteByEquality(Arrays.stream(ids).mapToObj(id -> row(id, region(id))).toList(), "id");
  }

  /** Commits equality deletes for these rows' keys, in these rows' partitions. */
  public List<DeleteFile> deleteByEquality(List<Record> rows, String... keys) {
    List<DeleteFile> deletes = files.equalityDeletes(rows, keys);
    commit(List.of(), deletes);
    return deletes;
  }

  /** Deletes the live rows that match, as Spark's merge-on-read DELETE does. */
  public List<DeleteFile> deleteByPosition(Predicate<Record> toDelete) {
    return deletePositions(find(toDelete));
  }

  /** Commits {@link #positionDelta}. */
  public List<DeleteFile> deletePositions(Collection<Position> positions) {
    return commit(positionDelta(positions));
  }

  /** Deletes the live rows that match, with one position delete file for each partition (v2). */
  public List<DeleteFile> deleteByPositionPerPartition(Predicate<Record> toDelete) {
    return commit(partitionDelta(find(toDelete)));
  }

  private List<DeleteFile> commit(Prepared delta) {
    delta.update().commit();
    return delta.added();
  }

  /** Delete files that are written and ready to commit, which fails if a target is gone by then. */
  public record Prepared(RowDelta update, List<DeleteFile> added) {
    public Prepared {
      added.forEach(update::addDeletes);
    }
  }

  /**
   * One position delete file for each data file. On v3 it is a deletion vector, which takes in the
   * file's earlier position deletes.
   */
  public Prepared positionDelta(Collection<Position> positions) {
    Map<String, List<Position>> byFile = group(positions, Position::path);
    RowDelta delta = validated(byFile.keySet());
    if (!isV3()) {
      return new Prepared(delta, byFile.values().stream().map(this::fileScoped).toList());
    }
    List<Position> all = new ArrayList<>(positions);
    BaseDeleteLoader loader = new BaseDeleteLoader(table.io()::newInputFile);
    for (FileScanTask task : head().tasks()) {
      List<DeleteFile> earlier =
          task.deletes().stream()
              .filter(file -> file.content() == FileContent.POSITION_DELETES)
              .toList();
      if (byFile.containsKey(task.file().location()) && !earlier.isEmpty()) {
        loader
            .loadPositionDeletes(earlier, task.file().location())
            .forEach(row -> all.add(new Position(task.file(), row)));
        earlier.stream().filter(ContentFileUtil::isFileScoped).forEach(delta::removeDeletes);
      }
    }
    return new Prepared(delta, files.vectors(all));
  }

  /** One partition-scoped position delete file for each partition (v2). */
  public Prepared partitionDelta(Collection<Position> positions) {
    return new Prepared(
        validated(group(positions, Position::path).keySet()),
        group(positions, position -> partition(position.file())).values().stream()
            .map(files::positionDeletes)
            // Without the bounds of its paths, even a delete for one file is partition-scoped.
            .map(DeleteFile::copyWithoutStats)
            .toList());
  }

  /** Commits files with no validation, as Flink's sink does. */
  public void commit(List<DataFile> data, List<DeleteFile> deletes) {
    RowDelta delta = table.newRowDelta().toBranch(branch);
    data.forEach(delta::addRows);
    deletes.forEach(delta::addDeletes);
    if (deletes.stream().anyMatch(ContentFileUtil::isDV) && snapshot() != null) {
      // Iceberg would check vectors against all of history, which fails once some has expired.
      delta.validateFromSnapshot(snapshot().snapshotId());
    }
    delta.commit();
  }

  /**
   * Another engine's compaction of the chosen data files, into one file for each partition, written
   * and ready to commit. Like Spark's it keeps its starting sequence number, and lineage on v3.
   */
  public RewriteFiles foreignRewrite(Predicate<DataFile> chosen) {
    Snapshot start = snapshot();
    StockReader reader = new StockReader(table, start);
    RewriteFiles rewrite =
        table
            .newRewrite()
            .toBranch(branch)
            .validateFromSnapshot(start.snapshotId())
            .dataSequenceNumber(start.sequenceNumber());
    for (FileScanTask task : reader.tasks()) {
      if (chosen.test(task.file())) {
        rewrite.deleteFile(task.file());
        task.deletes().stream().filter(ContentFileUtil::isDV).forEach(rewrite::deleteFile);
      }
    }
    List<StockReader.Stored> live =
        (isV3() ? reader.storedWithLineage() : reader.stored())
            .stream().filter(stored -> chosen.test(stored.position().file())).toList();
    for (var part : group(live, stored -> partition(stored.position().file())).values()) {
      DataFile sibling = part.get(0).position().file();
      List<Record> rows = part.stream().map(StockReader.Stored::row).toList();
      rewrite.addFile(files.data(table.specs().get(sibling.specId()), sibling.partition(), rows));
    }
    return rewrite;
  }

  /** Where the live rows that match are stored. */
  public List<Position> find(Predicate<Record> wanted) {
    return head().stored().stream()
        .filter(stored -> wanted.test(stored.row()))
        .map(StockReader.Stored::position)
        .toList();
  }

  /** The newest snapshot of the branch, or null. */
  public Snapshot snapshot() {
    return table().snapshot(branch);
  }

  public StockReader head() {
    return new StockReader(table, snapshot());
  }

  public StockReader at(long snapshotId) {
    Snapshot snapshot = table().snapshot(snapshotId);
    if (snapshot == null) {
      throw new IllegalArgumentException("Table " + name + " has no snapshot " + snapshotId);
    }
    return new StockReader(table, snapshot);
  }

  /** The live data files, oldest first. */
  public List<DataFile> dataFiles() {
    return Stream.ofNullable(snapshot())
        .flatMap(head -> head.dataManifests(table.io()).stream())
        .flatMap(m -> StockReader.drain(ManifestFiles.read(m, table.io(), table.specs())).stream())
        .sorted(Comparator.comparing(DataFile::dataSequenceNumber))
        .toList();
  }

  /** The live delete files, oldest first, whether or not they still apply to anything. */
  public List<DeleteFile> deleteFiles() {
    return Stream.ofNullable(snapshot())
        .flatMap(head -> head.deleteManifests(table.io()).stream())
        .map(manifest -> ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs()))
        .flatMap(reader -> StockReader.drain(reader).stream())
        .sorted(Comparator.comparing(DeleteFile::dataSequenceNumber))
        .toList();
  }

  public List<DeleteFile> deleteFiles(FileContent content) {
    return deleteFiles().stream().filter(file -> file.content() == content).toList();
  }

  /** Every file under the table's directory, metadata too, but not Hadoop's checksums. */
  public Set<String> filesOnDisk() {
    try (Stream<Path> paths = Files.walk(Path.of(table.location().replaceFirst("^file:", "")))) {
      return paths
          .filter(path -> Files.isRegularFile(path) && !path.toString().endsWith(".crc"))
          .map(Path::toString)
          .collect(Collectors.toCollection(TreeSet::new));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean isV3() {
    return TableUtil.formatVersion(table) >= 3;
  }

  private DeleteFile fileScoped(List<Position> positions) {
    DeleteFile file = files.positionDeletes(positions);
    // An Avro file has no bounds by which to tell its scope.
    return ContentFileUtil.isFileScoped(file)
        ? file
        : FileMetadata.deleteFileBuilder(table.specs().get(file.specId()))
            .copy(file)
            .withReferencedDataFile(positions.get(0).path())
            .build();
  }

  private RowDelta validated(Set<String> targets) {
    long from = snapshot().snapshotId();
    return table
        .newRowDelta()
        .toBranch(branch)
        .validateFromSnapshot(from)
        .validateDataFilesExist(targets)
        .validateDeletedFiles();
  }

  private static String partition(ContentFile<?> file) {
    return file.specId() + "/" + file.partition();
  }

  private static <T> Map<String, List<T>> group(Collection<T> items, Function<T, String> key) {
    return items.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
  }
}
