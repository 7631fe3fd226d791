package io.sinter.plan;

import io.sinter.options.TablePolicy;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.PositionDeleteTiers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * What the manifests say of one data file's deletes.
 *
 * @param deleteBytes the size of all delete files that a reader of this file must read
 * @param deadShare the share of its rows that its own delete files list
 * @param equalityShare a guess at the share that equality deletes kill: each key one row, evenly
 * @param sharedShare the same guess for the position files of its partition
 */
record FileDeleteStats(
    DataFile file,
    ApplicableDeletes deletes,
    long deleteBytes,
    double deadShare,
    double equalityShare,
    double sharedShare) {

  /** For the files of one partition, in time linear in the files, however many deletes apply. */
  static List<FileDeleteStats> of(LiveFiles snapshot, List<DataFile> partition, long tableRows) {
    List<ApplicableDeletes> all = partition.stream().map(snapshot::deletesFor).toList();
    Tails shared = new Tails(all, ApplicableDeletes::sharedPositions);
    Tails local = new Tails(all, ApplicableDeletes::partitionEqualities);
    Tails global = new Tails(all, ApplicableDeletes::globalEqualities);
    double rows = Math.max(1, partition.stream().mapToLong(DataFile::recordCount).sum());
    List<FileDeleteStats> debts = new ArrayList<>();
    for (int i = 0; i < all.size(); i++) {
      DataFile file = partition.get(i);
      ApplicableDeletes deletes = all.get(i);
      long listed = deletes.own().stream().mapToLong(DeleteFile::recordCount).sum();
      long ownBytes = deletes.own().stream().mapToLong(ApplicableDeletes::bytes).sum();
      debts.add(
          new FileDeleteStats(
              file,
              deletes,
              ownBytes + shared.bytes(deletes) + local.bytes(deletes) + global.bytes(deletes),
              deadShare(listed, file.recordCount()),
              local.rows(deletes) / rows + global.rows(deletes) / (double) Math.max(1, tableRows),
              shared.rows(deletes) / rows));
    }
    return debts;
  }

  long size() {
    return file.fileSizeInBytes();
  }

  /** An upper estimate of the size of its rewrite. */
  long liveBytes() {
    return liveBytes(size(), deadShare);
  }

  static long liveBytes(long bytes, double deadShare) {
    return Math.round(bytes * (1 - deadShare));
  }

  static double deadShare(long listedRows, long rows) {
    return Math.min(1, (double) listedRows / Math.max(1, rows));
  }

  boolean hasEqualities() {
    return deletes.equalityCount() > 0;
  }

  /** Its own position files beyond one for each tier or, without tiers, one: on v3 a vector. */
  int surplusOwnFiles(TablePolicy policy, int formatVersion) {
    List<DeleteFile> own = deletes.own();
    if (PositionDeleteTiers.areAllowed(policy, formatVersion)) {
      return PositionDeleteTiers.surplus(own);
    }
    boolean keepsOne = !own.isEmpty() && (formatVersion < 3 || ContentFileUtil.isDV(own.get(0)));
    return own.size() - (keepsOne ? 1 : 0);
  }

  /** An upper estimate of the size of its one delete file: a footer, and two bytes a row. */
  long bitmapBytes() {
    double share = Math.min(1, deadShare + equalityShare + sharedShare);
    return 3072 + Math.round(2 * share * file.recordCount());
  }

  /** Sums over the newest files of a list, which is what applies to any one data file. */
  private static final class Tails {
    private final Function<ApplicableDeletes, List<DeleteFile>> kind;
    private final long[] rows;
    private final long[] bytes;

    Tails(List<ApplicableDeletes> all, Function<ApplicableDeletes, List<DeleteFile>> kind) {
      List<DeleteFile> longest = List.of();
      for (ApplicableDeletes deletes : all) {
        longest = kind.apply(deletes).size() > longest.size() ? kind.apply(deletes) : longest;
      }
      this.kind = kind;
      this.rows = new long[longest.size() + 1];
      this.bytes = new long[longest.size() + 1];
      for (int count = 1; count < rows.length; count++) {
        DeleteFile file = longest.get(longest.size() - count);
        rows[count] = rows[count - 1] + file.recordCount();
        bytes[count] = bytes[count - 1] + ApplicableDeletes.bytes(file);
      }
    }

    long rows(ApplicableDeletes deletes) {
      return rows[kind.apply(deletes).size()];
    }

    long bytes(ApplicableDeletes deletes) {
      return bytes[kind.apply(deletes).size()];
    }
  }
}
