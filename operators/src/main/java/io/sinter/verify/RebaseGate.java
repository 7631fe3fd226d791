package io.sinter.verify;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Partition;
import io.sinter.task.Candidate;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/**
 * Checks the delete files that the committer writes when others have deleted rows since a plan. It
 * remembers what it read, so a further commit attempt reads only what is new.
 */
@Internal
public final class RebaseGate {
  private final TableView table;
  private final PositionDeletedRows listed;

  /** For each sort, by its first input. */
  private final Map<String, TracedRows> sorts;

  public RebaseGate(TableView table) {
    this(table, PositionDeletedRows.remembering(table), new HashMap<>());
  }

  private RebaseGate(TableView table, PositionDeletedRows listed, Map<String, TracedRows> sorts) {
    this.sorts = sorts;
    this.table = table;
    this.listed = listed;
  }

  /** With the same memory, for a later version of the table, whose files may be of a new spec. */
  public RebaseGate at(TableMetadata later) {
    return new RebaseGate(table.with(later), listed, sorts);
  }

  /**
   * The deletes on a rewrite's outputs, mapped back to its inputs, must be exactly the rows that
   * are deleted by position at the head and that the rewrite kept.
   */
  public void checkRemapped(
      ManifestCache.Entries head,
      List<String> inputs,
      List<RoaringBitmap> dropped,
      Candidate candidate,
      List<DeleteFile> remapped) {
    Map<String, DeleteFile> byOutput = new HashMap<>();
    remapped.forEach(file -> byOutput.put(file.referencedDataFile(), file));
    DeleteScope scope = new DeleteScope(table, head, inputs);
    Map<String, RoaringBitmap> claimed = new HashMap<>();
    for (DataFile output : candidate.data()) {
      DeleteFile delete = byOutput.get(output.location());
      if (delete != null) {
        RoaringBitmap rows = listed.inNew(delete, output);
        Gate.require(
            rows.isEmpty() || rows.last() < output.recordCount(),
            delete.location() + " runs past its file");
        claimed.put(output.location(), rows);
      }
    }
    Gate.require(
        claimed.size() == remapped.size(), "a rebased delete is repeated, or names no output");
    List<RoaringBitmap> dead = listed.under(scope, delete -> true);
    List<RoaringBitmap> newlyDead = new ArrayList<>();
    for (int i = 0; i < dead.size(); i++) {
      newlyDead.add(RoaringBitmap.andNot(dead.get(i), dropped.get(i)));
    }
    if (candidate.maps().isEmpty()) {
      List<RoaringBitmap> origins =
          new Origins(scope.inputs(), dropped).of(candidate.data(), claimed);
      for (int i = 0; i < dead.size(); i++) {
        Gate.requireSame(newlyDead.get(i), origins.get(i), scope.inputs().get(i));
      }
      return;
    }
    Map<String, RoaringBitmap> expected =
        sorts
            .computeIfAbsent(inputs.get(0), first -> new TracedRows(table.io(), candidate))
            .of(newlyDead);
    RoaringBitmap none = new RoaringBitmap();
    for (DataFile output : candidate.data()) {
      String location = output.location();
      Gate.requireSame(
          expected.getOrDefault(location, none), claimed.getOrDefault(location, none), output);
    }
  }

  /**
   * A data file's new vector must hold a task's rows and those deleted at the head, and no more.
   */
  public void checkUnion(
      ManifestCache.Entries head, String dataFile, List<DeleteFile> fromTask, DeleteFile union) {
    DeleteScope scope = new DeleteScope(table, head, List.of(dataFile));
    DataFile target = scope.inputs().get(0);
    RoaringBitmap expected = listed.under(scope, delete -> true).get(0);
    fromTask.forEach(file -> expected.or(listed.inNew(file, target)));
    Gate.requireSame(expected, listed.inNew(union, target), target);
  }

  /** A delete file that stands in for another must have the same bytes, keys and partition. */
  public void checkCopy(DeleteFile original, DeleteFile copy) {
    Gate.requireLength(table, copy);
    try (InputStream first = table.io().newInputFile(original.location()).newStream();
        InputStream second = table.io().newInputFile(copy.location()).newStream()) {
      Gate.require(
          IOUtils.contentEquals(first, second)
              && original.content() == copy.content()
              && original.recordCount() == copy.recordCount()
              && Objects.equals(original.equalityFieldIds(), copy.equalityFieldIds())
              && Partition.of(original).equals(Partition.of(copy)),
          copy.location() + " is not a copy of " + original.location());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Finds where copied rows came from. */
  private static final class Origins {
    private final List<RoaringBitmap> copied = new ArrayList<>();
    private final List<RoaringBitmap> marked = new ArrayList<>();
    private int input;
    private long rowsBeforeInput;

    Origins(List<DataFile> inputs, List<RoaringBitmap> dropped) {
      for (int i = 0; i < inputs.size(); i++) {
        copied.add(RoaringBitmap.flip(dropped.get(i), 0, inputs.get(i).recordCount()));
        marked.add(new RoaringBitmap());
      }
    }

    /** For each input, where these rows of the outputs were. */
    List<RoaringBitmap> of(List<DataFile> outputs, Map<String, RoaringBitmap> rows) {
      long firstRow = 0;
      for (DataFile output : outputs) {
        for (int position : rows.getOrDefault(output.location(), new RoaringBitmap())) {
          mark(firstRow + position);
        }
        firstRow += output.recordCount();
      }
      return marked;
    }

    private void mark(long row) {
      while (row >= rowsBeforeInput + copied.get(input).getLongCardinality()) {
        rowsBeforeInput += copied.get(input++).getLongCardinality();
      }
      marked.get(input).add(copied.get(input).select((int) (row - rowsBeforeInput)));
    }
  }
}
