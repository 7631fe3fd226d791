package io.sinter.task;

import io.sinter.Internal;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/**
 * What a task wrote.
 *
 * @param schemaId the schema with which rows were read and written
 * @param data a rewrite's files: read in order, they hold the live input rows in order
 * @param dropped the rows that a rewrite left out, per input
 * @param deletes a delete task's files, each for the one data file that it references
 * @param unchanged inputs of a delete task whose own delete files already say everything
 * @param kept the locations of inputs' own position delete files that the task did not read. They
 *     stay, and its files list the rows of all other deletes
 */
@Internal
public record Candidate(
    int schemaId,
    List<DataFile> data,
    PositionBitmaps dropped,
    List<DeleteFile> deletes,
    Set<String> unchanged,
    Set<String> kept)
    implements Serializable {
  public Candidate {
    data = List.copyOf(data);
    deletes = List.copyOf(deletes);
    unchanged = Set.copyOf(unchanged);
    kept = Set.copyOf(kept);
  }

  public static Candidate ofData(int schemaId, List<DataFile> data, PositionBitmaps dropped) {
    return new Candidate(schemaId, data, dropped, List.of(), Set.of(), Set.of());
  }

  public static Candidate ofDeletes(
      int schemaId, List<DeleteFile> deletes, Set<String> unchanged, Set<String> kept) {
    return new Candidate(schemaId, List.of(), PositionBitmaps.NONE, deletes, unchanged, kept);
  }

  /** Every file to delete if the candidate is not committed. */
  public List<String> locations() {
    List<String> all = new ArrayList<>();
    data.forEach(file -> all.add(file.location()));
    deletes.forEach(file -> all.add(file.location()));
    dropped.location().ifPresent(all::add);
    return all;
  }
}
