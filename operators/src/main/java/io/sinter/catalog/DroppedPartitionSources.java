package io.sinter.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.io.IoParallelism;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.avro.AvroIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Gives partition fields back the types that they had before their source columns were dropped.
 *
 * <p>Iceberg binds every spec to the current schema, so such a field has the type {@code unknown}.
 * Version 1.10.0 then fails on its manifests, and later ones write each of its values as null.
 */
final class DroppedPartitionSources {
  /**
   * The specs of one version of a table.
   *
   * @param schema the current columns, followed by each dropped source under a name of its own
   */
  record Bound(Schema schema, Map<Integer, PartitionSpec> specs) {}

  private record Source(String manifest, int id) {}

  private static final Cache<TableMetadata, Bound> BOUND =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();
  private static final Cache<Source, Optional<Type>> HEADERS =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(20_000).build();

  private final TableMetadata table;
  private final FileIO io;
  private volatile boolean readEverything = true;

  private DroppedPartitionSources(TableView view) {
    this.table = view.metadata();
    this.io = view.io();
  }

  /** Whether Iceberg's own spec lacks a source. */
  static boolean areIn(PartitionSpec spec) {
    return spec.fields().stream().anyMatch(f -> spec.schema().findField(f.sourceId()) == null);
  }

  static Bound bind(TableView view) {
    Bound bound = BOUND.getIfPresent(view.metadata());
    if (bound == null) {
      DroppedPartitionSources sources = new DroppedPartitionSources(view);
      bound = sources.bind();
      if (sources.readEverything) {
        BOUND.put(view.metadata(), bound);
      }
    }
    return bound;
  }

  private Bound bind() {
    Set<Integer> dropped = new TreeSet<>();
    fields().forEach(field -> dropped.add(field.sourceId()));
    dropped.removeIf(id -> table.schema().findField(id) != null);
    List<NestedField> columns = new ArrayList<>(table.schema().columns());
    dropped.forEach(id -> columns.add(NestedField.optional(id, "_dropped_" + id, type(id))));
    Schema schema = new Schema(columns, table.schema().identifierFieldIds());
    Map<Integer, PartitionSpec> specs = new HashMap<>(table.specsById());
    specs.replaceAll((id, spec) -> areIn(spec) ? spec.toUnbound().bind(schema) : spec);
    return new Bound(schema, Map.copyOf(specs));
  }

  private Stream<PartitionField> fields() {
    return table.specs().stream().flatMap(spec -> spec.fields().stream());
  }

  /** The widest type that the column is known to have had. */
  private Type type(int id) {
    List<Type> known = new ArrayList<>();
    table.schemas().stream().map(s -> s.findType(id)).filter(Objects::nonNull).forEach(known::add);
    // Schema ids are handed out in turn. One that was removed may have promoted the column.
    boolean hasGaps =
        table.schemas().stream().anyMatch(s -> s.schemaId() >= table.schemas().size());
    Set<Integer> typed =
        table.specs().stream()
            .filter(spec -> spec.getFieldsBySourceId(id).stream().anyMatch(this::hasSourceType))
            .map(PartitionSpec::specId)
            .collect(Collectors.toSet());
    if (!typed.isEmpty() && (known.isEmpty() || hasGaps)) {
      known.addAll(typesInManifests(id, typed));
    }
    return known.stream()
        .filter(Type::isPrimitiveType)
        .reduce((a, b) -> TypeUtil.isPromotionAllowed(a, b.asPrimitiveType()) ? b : a)
        .orElseGet(() -> standIn(id, !typed.isEmpty()));
  }

  /** A bucket or a day has its type whatever its source's, and a void field has no values. */
  private boolean hasSourceType(PartitionField field) {
    return field.transform().isIdentity() || field.transform().toString().startsWith("truncate");
  }

  /** Where the type matters, it is binary: Iceberg fails on any other value rather than misread. */
  private Type standIn(int id, boolean matters) {
    Type first = matters ? Types.BinaryType.get() : Types.IntegerType.get();
    Stream<Transform<?, ?>> transforms =
        fields().filter(field -> field.sourceId() == id).map(PartitionField::transform);
    return transforms.allMatch(transform -> transform.canTransform(first))
        ? first
        : Types.TimestampType.withoutZone();
  }

  /** A file from before the drop that any snapshot has, the oldest snapshot or a head has too. */
  private List<Type> typesInManifests(int id, Set<Integer> specIds) {
    List<Supplier<Optional<Type>>> reads =
        Stream.concat(
                table.refs().values().stream().map(ref -> table.snapshot(ref.snapshotId())),
                table.snapshots().stream()
                    .min(Comparator.comparingLong(Snapshot::timestampMillis))
                    .stream())
            .flatMap(
                snapshot ->
                    attempt(() -> snapshot.allManifests(io), List.<ManifestFile>of()).stream())
            .filter(manifest -> specIds.contains(manifest.partitionSpecId()))
            .map(ManifestFile::path)
            .distinct()
            .map(path -> new Source(path, id))
            .<Supplier<Optional<Type>>>map(
                source -> () -> attempt(() -> typeInHeader(source), Optional.empty()))
            .toList();
    return IoParallelism.of(io).all(reads).stream().flatMap(Optional::stream).toList();
  }

  /** Whoever needs a file that cannot be read will say so. The others can do without it. */
  private <T> T attempt(Supplier<T> read, T nothing) {
    try {
      return read.get();
    } catch (RuntimeException unreadable) {
      readEverything = false;
      return nothing;
    }
  }

  /** A manifest holds the schema that it was written with. */
  private Optional<Type> typeInHeader(Source source) {
    Optional<Type> type = HEADERS.getIfPresent(source);
    if (type == null) {
      try (AvroIterable<?> manifest =
          Avro.read(io.newInputFile(source.manifest())).project(new Schema()).build()) {
        type =
            Optional.ofNullable(manifest.getMetadata().get("schema"))
                .map(json -> SchemaParser.fromJson(json).findType(source.id()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      HEADERS.put(source, type);
    }
    return type;
  }
}
