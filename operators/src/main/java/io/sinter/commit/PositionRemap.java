package io.sinter.commit;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/** Maps rows of a rewrite's inputs to their places in its outputs, which keep the inputs' order. */
final class PositionRemap {
  private PositionRemap() {}

  /**
   * For each output, where the given rows are.
   *
   * @param dropped per input, the rows that were not copied
   * @param rows per input, rows that were copied
   */
  static List<RoaringBitmap> toOutputs(
      List<DataFile> inputs,
      List<RoaringBitmap> dropped,
      List<RoaringBitmap> rows,
      List<DataFile> outputs) {
    List<RoaringBitmap> mapped = outputs.stream().map(file -> new RoaringBitmap()).toList();
    long copiedBefore = 0;
    long outputStart = 0;
    int output = 0;
    for (int input = 0; input < inputs.size(); input++) {
      for (int position : rows.get(input)) {
        long ordinal = copiedBefore + position - dropped.get(input).rankLong(position);
        while (ordinal >= outputStart + outputs.get(output).recordCount()) {
          outputStart += outputs.get(output++).recordCount();
        }
        mapped.get(output).add((int) (ordinal - outputStart));
      }
      copiedBefore += inputs.get(input).recordCount() - dropped.get(input).getLongCardinality();
    }
    return mapped;
  }
}
