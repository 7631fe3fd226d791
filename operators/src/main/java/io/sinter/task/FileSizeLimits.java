package io.sinter.task;

import io.sinter.Internal;

/** What a target file size implies. The planner and the writer must agree, or plans repeat. */
@Internal
public record FileSizeLimits(long targetBytes) {
  /** Below this a file is mostly footer, and its halves would be no smaller. */
  private static final long MIN_SPLIT_BYTES = 1 << 20;

  public boolean isSmall(long bytes) {
    return bytes < 0.75 * targetBytes;
  }

  public boolean isOversized(long bytes) {
    return bytes > 1.8 * targetBytes && bytes > MIN_SPLIT_BYTES;
  }

  /** Files may run a tenth over the target, rather than leave a sliver. */
  public int filesFor(long bytes) {
    return (int) Math.max(1, Math.ceil(bytes / (1.1 * targetBytes)));
  }
}
