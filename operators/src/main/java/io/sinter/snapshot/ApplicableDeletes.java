package io.sinter.snapshot;

import io.sinter.Internal;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * The delete files that apply to one data file, each list from the oldest to the newest.
 *
 * @param own its deletion vector, or else the position files that name it alone
 * @param sharedPositions position files of its partition; none if it has a deletion vector
 * @param partitionEqualities equality files of its partition
 * @param globalEqualities equality files written under an unpartitioned spec
 */
@Internal
public record ApplicableDeletes(
    List<DeleteFile> own,
    List<DeleteFile> sharedPositions,
    List<DeleteFile> partitionEqualities,
    List<DeleteFile> globalEqualities) {

  /** Identifies a delete file. Several deletion vectors may share one Puffin file. */
  public static String id(DeleteFile file) {
    return ContentFileUtil.isDV(file)
        ? file.location() + "#" + file.contentOffset() + "+" + file.contentSizeInBytes()
        : file.location();
  }

  /** What a reader must read of a delete file. */
  public static long bytes(DeleteFile file) {
    return ContentFileUtil.isDV(file) ? file.contentSizeInBytes() : file.fileSizeInBytes();
  }

  public List<DeleteFile> positions() {
    return join(own, sharedPositions);
  }

  public List<DeleteFile> equalities() {
    return join(partitionEqualities, globalEqualities);
  }

  public int equalityCount() {
    return partitionEqualities.size() + globalEqualities.size();
  }

  public int count() {
    return own.size() + sharedPositions.size() + equalityCount();
  }

  private static List<DeleteFile> join(List<DeleteFile> first, List<DeleteFile> second) {
    if (first.isEmpty() || second.isEmpty()) {
      return first.isEmpty() ? second : first;
    }
    List<DeleteFile> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
