package io.sinter.verify.read;

import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.GateRejection;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import io.sinter.format.parquet.read.ParquetOpener;
import io.sinter.io.IoParallelism;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Hashes each row of some files to 64 bits. Equal rows hash alike however their files store them.
 */
@Internal
public final class HashedRows {
  private static final int BATCH_ROWS = 4096;

  /** Takes the hashes of consecutive rows, the first of which has this position in its file. */
  public interface HashConsumer {
    void accept(int position, long[] hashes, int count);
  }

  /** Takes the leaves of consecutive rows, each of which it must add to some hashes. */
  interface BatchConsumer {
    void accept(int position, List<LeafHashes> leaves, int count) throws IOException;
  }

  /**
   * Is shown the values that a read decodes. Each is a {@code Long}, or a {@code ByteBuffer} that
   * is valid only during the call.
   */
  public interface ValueWatcher {
    void sawValue(int fieldId, Object value);

    void sawNull(int fieldId);

    /** A file has values of the field that it will not be shown. */
    void missed(int fieldId);
  }

  /** Says which row groups a read has no use for. */
  public interface Pruning {
    /** The bounds are as the footer has them, in the form in which a watcher sees values. */
    boolean excludes(int fieldId, Object min, Object max, boolean noNulls);

    /** If not, a file is read whole unless all its row groups are excluded. */
    boolean skipsPartsOfFiles();
  }

  /** What a read does besides hashing. */
  private record Mode(
      boolean isOutput,
      @Nullable ValueWatcher watcher,
      @Nullable Pruning pruning,
      boolean checksPartition) {
    Mode(boolean isOutput, @Nullable ValueWatcher watcher, @Nullable Pruning pruning) {
      this(isOutput, watcher, pruning, false);
    }
  }

  private final TableView table;
  private final Schema projection;
  private final ColumnRoute.Omissions mayOmit;
  private final ValueFingerprints fingerprints;
  private final List<List<Integer>> ways;
  private final long[] hashes = new long[BATCH_ROWS];
  private final Set<String> seen = new HashSet<>();
  private @Nullable NameMapping mapping;
  private @Nullable MessageType plannedFor;
  private List<LeafPlan> plans = List.of();

  /** For some of the files' columns. Another seed gives other collisions. */
  public HashedRows(TableView table, Schema projection, long seed) {
    this(table, projection, new ValueFingerprints(Hashing.komihash5_0(seed)), id -> true);
  }

  HashedRows(
      TableView table,
      Schema projection,
      ValueFingerprints fingerprints,
      ColumnRoute.Omissions mayOmit) {
    this.table = table;
    this.projection = projection;
    this.mayOmit = mayOmit;
    this.fingerprints = fingerprints;
    this.ways = ColumnRoute.toLeaves(projection);
  }

  /** For all that a row carries. It rejects a file with a column that the table never had. */
  public static HashedRows whole(TableView table, boolean dropsUnmapped) {
    Schema schema = table.rowSchema();
    int lastId = table.metadata().lastColumnId();
    return new HashedRows(
        table,
        schema,
        ValueFingerprints.UNSEEDED,
        id -> dropsUnmapped || (id != null && id <= lastId && schema.findField(id) == null));
  }

  /** Reads the files in order. Each goes to the consumer for its index. */
  public void read(List<? extends ContentFile<?>> files, IntFunction<HashConsumer> consumers) {
    read(files, new Mode(false, null, null), consumers);
  }

  /** The same, and shows the watcher the values. */
  public void readWatched(
      List<? extends ContentFile<?>> files,
      ValueWatcher watcher,
      IntFunction<HashConsumer> consumers) {
    read(files, new Mode(false, watcher, null), consumers);
  }

  /** The same, without the row groups that are excluded. */
  public void readPruned(
      List<DataFile> files, Pruning pruning, IntFunction<HashConsumer> consumers) {
    read(files, new Mode(false, null, pruning), consumers);
  }

  /** The same for new files, which it rejects unless their statistics and metrics are right. */
  public void readOutputs(List<DataFile> files, IntFunction<HashConsumer> consumers) {
    read(files, new Mode(true, null, null), consumers);
  }

  /** The same for files of new partitions, to which each of their rows must belong. */
  public void readMoved(List<DataFile> files, IntFunction<HashConsumer> consumers) {
    read(files, new Mode(true, null, null, true), consumers);
  }

  private void read(
      List<? extends ContentFile<?>> files, Mode mode, IntFunction<HashConsumer> consumers) {
    long start = fingerprints.ofNull(-1);
    try (ReadAhead reads = new ReadAhead(table.io(), files, IoParallelism.of(table.io()));
        ParquetOpener opener = new ParquetOpener(reads)) {
      if (mode.pruning() != null) {
        reads.expectPruning();
      }
      for (int i = 0; i < files.size(); i++) {
        HashConsumer consumer = consumers.apply(i);
        readNext(
            files.get(i),
            opener,
            mode,
            (position, leaves, count) -> {
              Arrays.fill(hashes, 0, count, start);
              for (LeafHashes leaf : leaves) {
                leaf.addTo(hashes, count);
              }
              for (int row = 0; row < count; row++) {
                hashes[row] = ValueFingerprints.mix(hashes[row]);
              }
              consumer.accept(position, hashes, count);
            });
      }
    }
  }

  /** Reads the file whose turn it is. */
  void readNext(
      ContentFile<?> file, ParquetOpener opener, boolean isOutput, BatchConsumer consumer) {
    readNext(file, opener, new Mode(isOutput, null, null), consumer);
  }

  private void readNext(
      ContentFile<?> file, ParquetOpener opener, Mode mode, BatchConsumer consumer) {
    // A read that fails ends the task, so a file that was not pruned was read to its end.
    boolean again = mode.pruning() == null && !seen.add(file.location());
    StoredRows.Role input = again ? StoredRows.Role.INPUT_AGAIN : StoredRows.Role.INPUT;
    StoredRows.Role role = mode.isOutput() ? StoredRows.Role.OUTPUT : input;
    try (StoredRows stored = StoredRows.open(file.format(), opener.reads().next(), opener, role)) {
      plan(file, stored.schema());
      List<Integer> columns =
          plans.stream()
              .map(LeafPlan::route)
              .filter(Objects::nonNull)
              .map(ColumnRoute::column)
              .toList();
      LongSupplier skipper = skipper(stored, mode.pruning(), opener.reads());
      long position = skipper.getAsLong();
      for (var part = stored.next(columns); part != null; part = stored.next(columns)) {
        if (part.rows() > file.recordCount() - position) {
          throw FetchedFile.miscounted(file, "more");
        }
        List<LeafHashes> leaves = leaves(file, part.readers().iterator(), position, mode);
        for (long end = position + part.rows(); position < end; ) {
          int count = (int) Math.min(BATCH_ROWS, end - position);
          consumer.accept((int) position, leaves, count);
          position += count;
        }
        for (LeafHashes leaf : leaves) {
          leaf.finish();
        }
        position += skipper.getAsLong();
      }
      if (position != file.recordCount()) {
        throw FetchedFile.miscounted(file, String.valueOf(position));
      }
      for (LeafPlan leaf : mode.isOutput() ? plans : List.<LeafPlan>of()) {
        if (leaf.route() != null && leaf.meaning() != null) {
          ColumnTally found = stored.tally(leaf.route().column());
          ManifestMetrics.check(file, projection, leaf.field().fieldId(), found);
        }
      }
    } catch (IOException | RuntimeException e) {
      throw FetchedFile.unreadable(file.location(), e);
    }
  }

  /** Each call of the result passes over the next rows that are excluded, and counts them. */
  private LongSupplier skipper(StoredRows stored, @Nullable Pruning pruning, ReadAhead reads) {
    if (pruning != null && stored instanceof ParquetRows parquet) {
      reads.pruned(parquet.prune(plans, pruning));
      return parquet::skip;
    }
    return () -> 0;
  }

  @SuppressWarnings("ReferenceEquality") // Consecutive files with one schema share the object.
  private void plan(ContentFile<?> file, MessageType schema) {
    if (schema == plannedFor) {
      return;
    }
    List<ColumnRoute> routes =
        ColumnRoute.all(schema, projection, this::mapping, table.deltaColumns(), mayOmit);
    for (ColumnRoute route : routes) {
      if (route.stray()) {
        throw GateRejection.of(
            "column %s of %s would be lost"
                .formatted(String.join(".", route.descriptor().getPath()), file.location()));
      }
    }
    plans = ways.stream().map(way -> LeafPlan.of(projection, way, routes, fingerprints)).toList();
    plannedFor = schema;
  }

  private NameMapping mapping() {
    if (mapping == null) {
      String json = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
      mapping = json == null ? NameMapping.empty() : NameMappingParser.fromJson(json);
    }
    return mapping;
  }

  private List<LeafHashes> leaves(
      ContentFile<?> file, Iterator<EntryReader> readers, long position, Mode mode) {
    ValueWatcher watcher = mode.watcher();
    List<LeafHashes> leaves = new ArrayList<>(plans.size());
    for (LeafPlan plan : plans) {
      Object fill = plan.lacksOnlyLeaf() ? fill(file, plan.field()) : null;
      long[] absent = new long[plan.depths().length];
      for (int def = 0; def < absent.length; def++) {
        int depth = plan.depths()[def];
        absent[def] =
            fill != null && depth == plan.length() - 1
                ? fingerprints.of(fill, plan.field().type())
                : fingerprints.ofNull(depth);
      }
      EntryReader reader = plan.route() == null ? null : readers.next();
      if (watcher != null && reader != null && plan.isOrderedAsStored()) {
        reader = watched(reader, plan.field().fieldId(), watcher);
      } else if (watcher != null) {
        watcher.missed(plan.field().fieldId());
      }
      if (mode.checksPartition()) {
        // A column that the file lacks would take its value from the very claim that is checked.
        if (reader == null || plan.meaning() == null) {
          throw GateRejection.of(file.location() + " lacks column " + plan.field().name());
        }
        reader = PartitionCheck.around(reader, plan, table.spec(file), file);
      }
      leaves.add(new LeafHashes(plan, reader, absent, lineage(file, plan.field()), position));
    }
    return leaves;
  }

  private static EntryReader watched(EntryReader reader, int fieldId, ValueWatcher watcher) {
    return () -> {
      ColumnEntries run = reader.read();
      if (run != null) {
        DecodedValues values = run.dictionary == null ? run.plain : run.dictionary;
        for (int i = 0; i < run.present; i++) {
          int at = run.dictionary == null ? i : run.ids[i];
          watcher.sawValue(
              fieldId, values.isBytes ? values.buffer(at) : (Object) values.numbers[at]);
        }
        if (run.present < run.count) {
          watcher.sawNull(fieldId);
        }
      }
      return run;
    };
  }

  /** What the specification gives a field that a file lacks. */
  private @Nullable Object fill(ContentFile<?> file, NestedField field) {
    if (file.content() == FileContent.DATA) {
      List<PartitionField> partition = table.spec(file).fields();
      for (PartitionField each : partition) {
        if (each.sourceId() == field.fieldId() && each.transform().isIdentity()) {
          return file.partition().get(partition.indexOf(each), Object.class);
        }
      }
    }
    return field.initialDefault();
  }

  private static @Nullable LongUnaryOperator lineage(ContentFile<?> file, NestedField field) {
    Long firstRowId = file.firstRowId();
    if (firstRowId != null && field.fieldId() == MetadataColumns.ROW_ID.fieldId()) {
      return position -> firstRowId + position;
    } else if (firstRowId != null
        && field.fieldId() == MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId()) {
      long sequence = Objects.requireNonNullElse(file.dataSequenceNumber(), 0L);
      return position -> sequence;
    }
    return null;
  }
}
