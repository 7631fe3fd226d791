package io.sinter.simulation;

import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.testing.StockReader;
import io.sinter.testing.StockReader.Stored;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Iceberg's scan, with a memory. Its own index matches deletes to data files, and its own reader
 * applies them. Files never change, so what was read for one snapshot serves for the next.
 */
final class ScanOracle {
  private static final String INDEX = "org.apache.iceberg.DeleteFileIndex";
  private static final DynMethods.StaticMethod BUILDER =
      DynMethods.builder("builderFor").hiddenImpl(INDEX, Iterable.class).buildStatic();
  private static final DynMethods.UnboundMethod SPECS =
      DynMethods.builder("specsById").hiddenImpl(INDEX + "$Builder", Map.class).build();
  private static final DynMethods.UnboundMethod BUILD =
      DynMethods.builder("build").hiddenImpl(INDEX + "$Builder").build();
  private static final DynMethods.UnboundMethod DELETES_FOR =
      DynMethods.builder("forDataFile").hiddenImpl(INDEX, DataFile.class).build();

  /**
   * A snapshot's live rows, and every file that it refers to.
   *
   * @param keys the ids of the columns that its equality deletes use
   */
  record Reading(List<Stored> rows, Set<String> files, Set<Integer> keys) {}

  private final InMemoryStore store;
  private final Map<List<Object>, List<? extends ContentFile<?>>> manifests = new HashMap<>();
  private final Map<List<Object>, List<Stored>> tasks = new HashMap<>();

  ScanOracle(InMemoryStore store) {
    this.store = store;
  }

  /** Iceberg's scan from start to end, with nothing remembered. */
  StockReader afresh(TableMetadata table, Snapshot snapshot) {
    return new StockReader(
        new BaseTable(new StaticTableOperations(table, store, null), "oracle"), snapshot);
  }

  Reading read(TableMetadata table, Snapshot snapshot) {
    Set<String> files = new HashSet<>(Set.of(snapshot.manifestListLocation()));
    List<DataFile> data = new ArrayList<>();
    List<DeleteFile> deletes = new ArrayList<>();
    for (ManifestFile manifest : snapshot.allManifests(store)) {
      files.add(manifest.path());
      for (ContentFile<?> file : entries(table, manifest)) {
        files.add(file.location());
        if (file instanceof DataFile dataFile) {
          data.add(dataFile);
        } else {
          deletes.add((DeleteFile) file);
        }
      }
    }
    Set<Integer> keys = new TreeSet<>();
    deletes.stream().filter(LiveFiles::isEquality).forEach(e -> keys.addAll(e.equalityFieldIds()));
    TableMetadata readable = withColumns(table, keys);
    Object index = BUILD.invoke(SPECS.invoke(BUILDER.invoke(deletes), readable.specsById()));
    StockReader reader = afresh(readable, snapshot);
    List<Stored> rows = new ArrayList<>();
    data.forEach(
        file -> rows.addAll(rows(readable, reader, file, DELETES_FOR.invoke(index, file))));
    return new Reading(rows, files, keys);
  }

  /** Deletes on a dropped column still apply, but Iceberg needs it in the schema to read them. */
  private static TableMetadata withColumns(TableMetadata table, Set<Integer> keys) {
    List<NestedField> columns = new ArrayList<>(table.schema().columns());
    for (int id : keys) {
      if (table.schema().findField(id) == null) {
        table.schemas().stream()
            .flatMap(schema -> Stream.ofNullable(schema.findField(id)))
            .limit(1)
            .forEach(columns::add);
      }
    }
    return columns.size() == table.schema().columns().size()
        ? table
        : TableMetadata.buildFrom(table)
            .setCurrentSchema(new Schema(columns), table.lastColumnId())
            .build();
  }

  private List<Stored> rows(
      TableMetadata table, StockReader reader, DataFile file, DeleteFile[] deletes) {
    PartitionSpec spec = table.spec(file.specId());
    return tasks.computeIfAbsent(
        Arrays.asList(
            file.location(),
            file.firstRowId(),
            file.dataSequenceNumber(),
            Arrays.stream(deletes).map(ApplicableDeletes::id).toList(),
            table.schema().asStruct(),
            table.formatVersion()),
        key ->
            reader.stored(
                new BaseFileScanTask(
                    file,
                    deletes,
                    SchemaParser.toJson(table.schema()),
                    PartitionSpecParser.toJson(spec),
                    ResidualEvaluator.of(spec, Expressions.alwaysTrue(), true)),
                table.formatVersion() >= 3));
  }

  private List<? extends ContentFile<?>> entries(TableMetadata table, ManifestFile manifest) {
    return manifests.computeIfAbsent(
        Arrays.asList(
            manifest.path(),
            manifest.firstRowId(),
            manifest.sequenceNumber(),
            table.spec(manifest.partitionSpecId()).partitionType()),
        key ->
            manifest.content() == ManifestContent.DATA
                ? copy(ManifestFiles.read(manifest, store, table.specsById()))
                : copy(ManifestFiles.readDeleteManifest(manifest, store, table.specsById())));
  }

  private static <F extends ContentFile<F>> List<F> copy(ManifestReader<F> manifest) {
    try (manifest) {
      List<F> files = new ArrayList<>();
      manifest.forEach(file -> files.add(file.copy()));
      return files;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
