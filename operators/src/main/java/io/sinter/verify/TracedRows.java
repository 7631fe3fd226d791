package io.sinter.verify;

import io.sinter.task.Candidate;
import io.sinter.task.PositionMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.FileIO;
import org.roaringbitmap.RoaringBitmap;

/** Follows rows of a sort's inputs to its outputs, by its maps. It follows none twice. */
final class TracedRows {
  private final FileIO io;
  private final Candidate candidate;
  private final Map<String, RoaringBitmap> byOutput = new HashMap<>();
  private final Map<Integer, RoaringBitmap> traced = new HashMap<>();
  private final List<List<RoaringBitmap>> taken;

  TracedRows(FileIO io, Candidate candidate) {
    this.io = io;
    this.candidate = candidate;
    this.taken = candidate.maps().stream().map(map -> map.taken().read(io)).toList();
  }

  /** Where these rows of each input are, by the location of the output. */
  Map<String, RoaringBitmap> of(List<RoaringBitmap> rows) {
    Map<Integer, RoaringBitmap> done = new HashMap<>(traced);
    traced.clear();
    if (done.isEmpty()
        || !done.entrySet().stream()
            .allMatch(old -> rows.get(old.getKey()).contains(old.getValue()))) {
      done.clear();
      byOutput.clear();
    }
    List<RoaringBitmap> rest = new ArrayList<>();
    rows.forEach(
        all ->
            rest.add(
                RoaringBitmap.andNot(all, done.getOrDefault(rest.size(), new RoaringBitmap()))));
    NavigableMap<Long, DataFile> outputs = new TreeMap<>();
    long end = 0;
    for (DataFile output : candidate.data()) {
      outputs.put(end, output);
      end += output.recordCount();
    }
    long start = 0;
    for (int range = 0; range < taken.size(); range++) {
      trace(range, rest, outputs, start);
      start += candidate.maps().get(range).rows();
    }
    for (int input = 0; input < rows.size(); input++) {
      traced.put(input, rows.get(input));
    }
    return byOutput;
  }

  private void trace(
      int range, List<RoaringBitmap> rows, NavigableMap<Long, DataFile> outputs, long start) {
    try (PositionMap.Reader places = candidate.maps().get(range).open(io)) {
      long before = 0;
      for (int input = 0; input < rows.size(); input++) {
        RoaringBitmap here = taken.get(range).get(input);
        int last = 0;
        for (int position : RoaringBitmap.and(here, rows.get(input))) {
          before += here.rangeCardinality(last, position);
          last = position;
          long place = start + places.placeOf((int) before);
          Map.Entry<Long, DataFile> output = Objects.requireNonNull(outputs.floorEntry(place));
          byOutput
              .computeIfAbsent(output.getValue().location(), first -> new RoaringBitmap())
              .add((int) (place - output.getKey()));
        }
        before += here.rangeCardinality(last, 1L << Integer.SIZE);
      }
    }
  }
}
