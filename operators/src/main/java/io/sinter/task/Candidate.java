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
 * @param data a rewrite's files: read in order, they hold the live input rows in order, unless it
 *     sorts
 * @param dropped the rows that a rewrite left out, per input
 * @param maps of a sort: where its rows went, for each of its key ranges in turn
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
    List<PositionMap> maps,
    List<DeleteFile> deletes,
    Set<String> unchanged,
    Set<String> kept)
    implements Serializable {
  public Candidate {
    data = List.copyOf(data);
    maps = List.copyOf(maps);
    deletes = List.copyOf(deletes);
    unchanged = Set.copyOf(unchanged);
    kept = Set.copyOf(kept);
  }

  public static Candidate ofData(int schemaId, List<DataFile> data, PositionBitmaps dropped) {
    return ofSorted(schemaId, data, dropped, List.of());
  }

  public static Candidate ofSorted(
      int schemaId, List<DataFile> data, PositionBitmaps dropped, List<PositionMap> maps) {
    return new Candidate(schemaId, data, dropped, maps, List.of(), Set.of(), Set.of());
  }

  public static Candidate ofDeletes(
      int schemaId, List<DeleteFile> deletes, Set<String> unchanged, Set<String> kept) {
    return new Candidate(
        schemaId, List.of(), PositionBitmaps.NONE, List.of(), deletes, unchanged, kept);
  }

  /** Every file to delete if the candidate is not committed. */
  public List<String> locations() {
    List<String> all = new ArrayList<>();
    data.forEach(file -> all.add(file.location()));
    deletes.forEach(file -> all.add(file.location()));
    dropped.location().ifPresent(all::add);
    maps.stream().flatMap(PositionMap::locations).forEach(all::add);
    return all;
  }
}
