package io.sinter.upkeep.fsck;

import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.upkeep.files.Fingerprints;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Enough of some manifest entries to tell which may contradict each other, at 32 bytes for each
 * file and for each file that a delete file names. Those few are then read again in full.
 */
final class EntryTraces implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final int DATA = 1;
  private static final int DELETES = 2;
  private static final int TARGET = 4;
  private static final int OF_VECTOR = 8;
  private static final int SOUND = 16;

  /** Flags, the fingerprints of the id and of the path, and the sequence number. */
  private static final int WIDTH = 4;

  private final long[] traces;

  private EntryTraces(long[] traces) {
    this.traces = traces;
  }

  private interface Visitor {
    void visit(long id, long path, long sequenceNumber);
  }

  static final class Builder {
    private final LongStream.Builder traces = LongStream.builder();

    void add(ContentFile<?> file, boolean isSound) {
      boolean isData = file.content() == FileContent.DATA;
      add((isData ? DATA : DELETES) | (isSound ? SOUND : 0), id(file), file.location(), file);
      String target = isData ? null : ContentFileUtil.referencedDataFileLocation((DeleteFile) file);
      if (target != null) {
        int flags = TARGET | (ContentFileUtil.isDV((DeleteFile) file) ? OF_VECTOR : 0);
        add(flags, Fingerprints.of(target), target, file);
      }
    }

    private void add(int flags, long id, String location, ContentFile<?> file) {
      traces.add(flags).add(id).add(Fingerprints.ofPath(location)).add(LiveFiles.sequence(file));
    }

    EntryTraces build() {
      return new EntryTraces(traces.build().toArray());
    }
  }

  /** The vectors in one Puffin file each have their own. */
  static long id(ContentFile<?> file) {
    return Fingerprints.of(
        file instanceof DeleteFile delete && ContentFileUtil.isDV(delete)
            ? ApplicableDeletes.id(delete)
            : file.location());
  }

  int fileCount() {
    int count = 0;
    for (int i = 0; i < traces.length; i += WIDTH) {
      count += (traces[i] & TARGET) == 0 ? 1 : 0;
    }
    return count;
  }

  void addSoundTo(Fingerprints ids) {
    visit(List.of(this), SOUND, (id, path, sequence) -> ids.add(id));
  }

  private static void visit(List<EntryTraces> all, int anyOfFlags, Visitor visitor) {
    for (EntryTraces each : all) {
      long[] traces = each.traces;
      for (int i = 0; i < traces.length; i += WIDTH) {
        if ((traces[i] & anyOfFlags) != 0) {
          visitor.visit(traces[i + 1], traces[i + 2], traces[i + 3]);
        }
      }
    }
  }

  /**
   * The paths of the files that may be listed twice, have two vectors or one older than themselves,
   * or be named by a delete file under another spelling.
   */
  static Fingerprints suspects(List<EntryTraces> all) {
    Fingerprints suspects = new Fingerprints();
    Fingerprints ids = new Fingerprints();
    visit(
        all,
        DATA | DELETES,
        (id, path, sequence) -> {
          if (!ids.add(id)) {
            suspects.add(path);
          }
        });
    Fingerprints unmatched = new Fingerprints();
    visit(
        all,
        TARGET,
        (id, path, sequence) -> {
          if (!ids.contains(id)) {
            unmatched.add(path);
          }
        });
    Map<Long, Long> vectors = new HashMap<>();
    visit(
        all,
        OF_VECTOR,
        (id, path, sequence) -> {
          if (vectors.put(id, sequence) != null) {
            suspects.add(path);
          }
        });
    visit(
        all,
        DATA,
        (id, path, sequence) -> {
          if (unmatched.contains(path) || vectors.getOrDefault(id, sequence) < sequence) {
            suspects.add(path);
          }
        });
    return suspects;
  }
}
