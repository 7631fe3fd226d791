package io.sinter.commit;

import io.sinter.task.Candidate;
import io.sinter.task.PositionMap;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileIO;
import org.roaringbitmap.RoaringBitmap;

/**
 * Maps rows of a sort's inputs to their places in its outputs, by the maps that its tasks wrote. It
 * remembers its answers, so that a lost race costs only the rows that were deleted in it.
 */
final class SortRemap {
  private final FileIO io;
  private final List<PositionMap> maps;

  /** For each map, the rows of each input that it has. */
  private final List<List<RoaringBitmap>> taken;

  /** How many rows the outputs before each have. */
  private final long[] starts;

  private List<RoaringBitmap> known = List.of();
  private List<RoaringBitmap> mapped = List.of();

  SortRemap(FileIO io, Candidate candidate) {
    this.io = io;
    this.maps = candidate.maps();
    this.taken = maps.stream().map(map -> map.taken().read(io)).toList();
    this.starts = new long[candidate.data().size()];
    for (int i = 1; i < starts.length; i++) {
      starts[i] = starts[i - 1] + candidate.data().get(i - 1).recordCount();
    }
  }

  /** For each output, where the given rows of each input are. */
  List<RoaringBitmap> toOutputs(List<RoaringBitmap> rows) {
    if (known.isEmpty()
        || !IntStream.range(0, rows.size()).allMatch(i -> rows.get(i).contains(known.get(i)))) {
      known = rows.stream().map(input -> new RoaringBitmap()).toList();
      mapped = Stream.generate(RoaringBitmap::new).limit(starts.length).toList();
    }
    List<RoaringBitmap> fresh =
        IntStream.range(0, rows.size())
            .mapToObj(i -> RoaringBitmap.andNot(rows.get(i), known.get(i)))
            .toList();
    // If a map cannot be read, the next attempt starts afresh.
    known = List.of();
    long first = 0;
    for (int i = 0; i < maps.size(); i++) {
      lookUp(maps.get(i), taken.get(i), fresh, first);
      first += maps.get(i).rows();
    }
    known = rows;
    return mapped.stream().map(RoaringBitmap::clone).toList();
  }

  private void lookUp(
      PositionMap map, List<RoaringBitmap> inMap, List<RoaringBitmap> rows, long firstPlace) {
    try (PositionMap.Reader places = map.open(io)) {
      int takenBefore = 0;
      for (int input = 0; input < rows.size(); input++) {
        for (int position : RoaringBitmap.and(rows.get(input), inMap.get(input))) {
          long place =
              firstPlace + places.placeOf(takenBefore + inMap.get(input).rank(position) - 1);
          int found = Arrays.binarySearch(starts, place);
          int output = found < 0 ? -found - 2 : found;
          mapped.get(output).add((int) (place - starts[output]));
        }
        takenBefore += inMap.get(input).getCardinality();
      }
    }
  }
}
