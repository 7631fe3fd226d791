package io.sinter.verify;

import static io.sinter.verify.Gate.require;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.catalog.TableView;
import io.sinter.task.Candidate;
import io.sinter.task.PositionMap;
import io.sinter.task.Task;
import io.sinter.task.VerifiedCandidate;
import io.sinter.verify.read.HashedRows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.IntConsumer;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Checks that a sort's outputs hold the rows that its map lists, each at the place that the map
 * gives it. A rebase deletes by that map, so a row and its place are hashed together.
 */
final class SortedRows {
  private static final Hasher64 PAIRS = Hashing.komihash5_0();

  private final TableView table;
  private final Candidate candidate;
  private final Task task;
  private final RowDigest rows = new RowDigest(false);
  private final RowDigest before = new RowDigest(false);
  private final RowDigest after = new RowDigest(false);

  SortedRows(TableView table, Candidate candidate, Task task) {
    this.table = table;
    this.candidate = candidate;
    this.task = task;
  }

  VerifiedCandidate check(DeleteScope scope, List<RoaringBitmap> dead) {
    require(candidate.maps().size() == 1, "it does not say where its rows went");
    PositionMap map = candidate.maps().get(0);
    List<RoaringBitmap> taken = map.taken().read(table.io());
    require(taken.size() == dead.size(), "it does not say which rows it took");
    boolean isFirst = task.range().number() == 0;
    Map<DataFile, RoaringBitmap> read = new LinkedHashMap<>();
    long unclaimed = 0;
    long deadRows = 0;
    for (int i = 0; i < dead.size(); i++) {
      DataFile input = scope.inputs().get(i);
      RoaringBitmap live = RoaringBitmap.flip(dead.get(i), 0, input.recordCount());
      require(
          live.contains(taken.get(i)), "deleted rows of " + input.location() + " would come back");
      // The first range answers for what no range needs, and begins with all that they must take.
      if (!taken.get(i).isEmpty() || (isFirst && live.isEmpty())) {
        read.put(input, taken.get(i));
      }
      unclaimed +=
          isFirst ? digest(i, RoaringBitmap.andNot(live, taken.get(i))) : -digest(i, taken.get(i));
      deadRows += isFirst ? dead.get(i).getLongCardinality() : 0;
    }
    require(unclaimed == 0 || task.range().count() > 1, "it left out live rows");
    long count = read.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    require(map.rows() == count, "its map is not of the rows that it took");
    compare(read, map);
    return new VerifiedCandidate(candidate, rows.rows(), deadRows, rows.value(), unclaimed);
  }

  private static long digest(int input, RoaringBitmap positions) {
    RowDigest digest = new RowDigest(false);
    positions.forEach(
        (IntConsumer) position -> digest.add(PAIRS.hashIntIntToLong(input, position)));
    return digest.value();
  }

  private void compare(Map<DataFile, RoaringBitmap> taken, PositionMap map) {
    HashedRows hashes = HashedRows.whole(table, task.plan().policy().dropsUnmappedColumns());
    List<RoaringBitmap> positions = List.copyOf(taken.values());
    try (PositionMap.Reader places = map.open(table.io())) {
      hashes.read(List.copyOf(taken.keySet()), i -> takenRows(positions.get(i), places));
    }
    if (task.group().changesSpec()) {
      hashes.readMoved(candidate.data(), i -> this::addOutputRows);
    } else {
      hashes.readOutputs(candidate.data(), i -> this::addOutputRows);
    }
    RewrittenRows.requireSameRows(before, after);
  }

  private HashedRows.HashConsumer takenRows(RoaringBitmap taken, PositionMap.Reader places) {
    PeekableIntIterator positions = taken.getIntIterator();
    return (first, hashes, count) -> {
      while (positions.hasNext() && positions.peekNext() - first < count) {
        long hash = hashes[positions.next() - first];
        before.add(PAIRS.hashLongLongToLong(hash, places.placeOf((int) before.rows())));
        rows.add(hash);
      }
    };
  }

  private void addOutputRows(int first, long[] hashes, int count) {
    for (int i = 0; i < count; i++) {
      after.add(PAIRS.hashLongLongToLong(hashes[i], after.rows()));
    }
  }
}
