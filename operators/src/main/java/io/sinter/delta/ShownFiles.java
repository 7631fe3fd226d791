package io.sinter.delta;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.delta.log.LogDirectory;
import io.sinter.delta.log.VectorDescriptor;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.delta.replay.FileChunk;
import io.sinter.delta.replay.PastVersion;
import io.sinter.io.ManifestListRecords;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * The files that a Delta table would have as an Iceberg table: a manifest list for each version, a
 * manifest for each {@link FileChunk}, and a file for each inline deletion vector. Each is made
 * when it is first wanted, and lasts as long as its chunk.
 */
final class ShownFiles {
  private static final String DIRECTORY = "/" + LogDirectory.NAME + "/_in_memory/";
  private static final Pattern LIST = Pattern.compile("(.*)-version-(\\d+)");

  /** The manifests of a chunk under one schema, and the bytes of all that they need. */
  private record Manifests(List<ManifestFile> files, long sequence, List<byte[]> held) {}

  private static final Cache<FileChunk, Map<Integer, Manifests>> BY_CHUNK =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();
  private static final Cache<String, byte[]> BY_LOCATION =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  /** By what the locations of their manifest lists begin with. */
  private static final Cache<String, DeltaVersion> HEADS =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  private final DeltaVersion table;

  private ShownFiles(DeltaVersion table) {
    this.table = table;
  }

  static String location(LogDirectory log, String name) {
    return log.table() + DIRECTORY + name;
  }

  /** Where each version's manifest list is, for as long as anyone holds this head. */
  static LongFunction<String> lists(DeltaVersion table) {
    String prefix = location(table.log(), UUID.randomUUID().toString());
    HEADS.put(prefix, table);
    return version -> prefix + "-version-" + version;
  }

  /** Null if there is no such file. */
  static byte @Nullable [] read(String location) {
    Matcher list = LIST.matcher(location);
    DeltaVersion head = list.matches() ? HEADS.getIfPresent(list.group(1)) : null;
    if (head == null) {
      return BY_LOCATION.getIfPresent(location);
    }
    long index = Long.parseLong(list.group(2)) - head.history().get(0).version();
    return new ShownFiles(head).list(head.history().get((int) index));
  }

  private byte[] list(PastVersion version) {
    Schema schema = ManifestListRecords.schema(true);
    InMemoryOutputFile file = new InMemoryOutputFile();
    try (FileAppender<Record> out =
        ManifestListRecords.open(file, schema, Map.of("format-version", "3"))) {
      for (FileChunk chunk : version.chunks()) {
        Manifests manifests = manifestsOf(chunk);
        for (ManifestFile manifest : manifests.files()) {
          Record record = ManifestListRecords.of(schema, manifest);
          record.setField(ManifestFile.SEQUENCE_NUMBER.name(), manifests.sequence());
          if (manifest.content() == ManifestContent.DATA) {
            // Readers ignore the row ids of entries whose manifest has none.
            record.setField(ManifestFile.FIRST_ROW_ID.name(), 0L);
          }
          out.add(record);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file.toByteArray();
  }

  private Manifests manifestsOf(FileChunk chunk) {
    return Objects.requireNonNull(BY_CHUNK.get(chunk, first -> new ConcurrentHashMap<>()))
        .computeIfAbsent(table.columns().schema().schemaId(), first -> write(chunk));
  }

  private Manifests write(FileChunk chunk) {
    FileEntries describer = new FileEntries(table);
    List<FileEntries.Entry> all = describer.of(chunk.files());
    long version = all.stream().mapToLong(ShownFiles::vectorSequence).max().orElse(0);
    Manifests manifests = new Manifests(new ArrayList<>(), version, new ArrayList<>());
    for (PartitionSpec spec : describer.specs()) {
      List<FileEntries.Entry> entries =
          all.stream().filter(entry -> entry.data().specId() == spec.specId()).toList();
      add(
          manifests,
          entries,
          out -> ManifestFiles.write(3, spec, out, version),
          (writer, entry) ->
              writer.existing(
                  entry.data(), entry.live().addedAt(), entry.sequence(), entry.live().addedAt()));
      add(
          manifests,
          entries.stream().filter(entry -> entry.vector() != null).toList(),
          out -> ManifestFiles.writeDeleteManifest(3, spec, out, version),
          (writer, entry) -> {
            VectorDescriptor vector = Objects.requireNonNull(entry.vector());
            String location =
                vector.file(table.log()).orElseGet(() -> inline(entry, vector, manifests));
            writer.existing(
                describer.vector(entry, vector, location),
                entry.live().changedAt(),
                vectorSequence(entry),
                entry.live().changedAt());
          });
    }
    return manifests;
  }

  private static long vectorSequence(FileEntries.Entry entry) {
    return Math.max(entry.sequence(), entry.live().changedAt());
  }

  private <F extends ContentFile<F>> void add(
      Manifests manifests,
      List<FileEntries.Entry> entries,
      Function<OutputFile, ManifestWriter<F>> open,
      BiConsumer<ManifestWriter<F>, FileEntries.Entry> write) {
    if (entries.isEmpty()) {
      return;
    }
    InMemoryOutputFile file =
        new InMemoryOutputFile(location(table.log(), UUID.randomUUID() + ".avro"));
    ManifestWriter<F> writer = open.apply(file);
    try (writer) {
      entries.forEach(entry -> write.accept(writer, entry));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    manifests.files().add(writer.toManifestFile());
    manifests.held().add(BY_LOCATION.get(file.location(), location -> file.toByteArray()));
  }

  /** Its name is the same for as long as the vector is, so that a commit sees no change. */
  private String inline(FileEntries.Entry entry, VectorDescriptor vector, Manifests manifests) {
    byte[] identity = entry.live().add().key().toString().getBytes(StandardCharsets.UTF_8);
    String location = location(table.log(), "inline-vector-" + UUID.nameUUIDFromBytes(identity));
    manifests.held().add(BY_LOCATION.get(location, any -> vector.inlineBlob()));
    return location;
  }
}
