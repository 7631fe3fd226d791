package io.sinter.verify;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Partition;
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

  public RebaseGate(TableView table) {
    this(table, PositionDeletedRows.remembering(table));
  }

  private RebaseGate(TableView table, PositionDeletedRows listed) {
    this.table = table;
    this.listed = listed;
  }

  /** With the same memory, for a later version of the table, whose files may be of a new spec. */
  public RebaseGate at(TableMetadata later) {
    return new RebaseGate(table.with(later), listed);
  }

  /**
   * The deletes on a rewrite's outputs, mapped back to its inputs, must be exactly the rows that
   * are deleted by position at the head and that the rewrite kept.
   */
  public void checkRemapped(
      ManifestCache.Entries head,
      List<String> inputs,
      List<RoaringBitmap> dropped,
      List<DataFile> outputs,
      List<DeleteFile> remapped) {
    Map<String, DeleteFile> byOutput = new HashMap<>();
    remapped.forEach(file -> byOutput.put(file.referencedDataFile(), file));
    DeleteScope scope = new DeleteScope(table, head, inputs);
    Origins origins = new Origins(scope.inputs(), dropped);
    long firstRow = 0;
    int used = 0;
    for (DataFile output : outputs) {
      DeleteFile delete = byOutput.get(output.location());
      if (delete != null) {
        used++;
        for (int position : listed.inNew(delete, output)) {
          Gate.require(position < output.recordCount(), delete.location() + " runs past its file");
          origins.mark(firstRow + position);
        }
      }
      firstRow += output.recordCount();
    }
    Gate.require(used == remapped.size(), "a rebased delete is repeated, or names no output");
    List<RoaringBitmap> dead = listed.under(scope, delete -> true);
    for (int i = 0; i < dead.size(); i++) {
      RoaringBitmap newlyDead = RoaringBitmap.andNot(dead.get(i), dropped.get(i));
      Gate.requireSame(newlyDead, origins.marked.get(i), scope.inputs().get(i));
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

  /** Finds where copied rows came from. They must be asked for in ascending order. */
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

    void mark(long row) {
      while (row >= rowsBeforeInput + copied.get(input).getLongCardinality()) {
        rowsBeforeInput += copied.get(input++).getLongCardinality();
      }
      marked.get(input).add(copied.get(input).select((int) (row - rowsBeforeInput)));
    }
  }
}
