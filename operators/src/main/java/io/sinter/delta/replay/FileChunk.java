package io.sinter.delta.replay;

import io.sinter.Internal;
import java.util.List;

/**
 * Some live files, which versions share for as long as none of them changes, as snapshots share a
 * manifest. Immutable, and equal only to itself.
 */
@Internal
public final class FileChunk {
  static final int MAX_FILES = 1000;

  private final List<LiveFile> files;

  FileChunk(List<LiveFile> files) {
    this.files = List.copyOf(files);
  }

  public List<LiveFile> files() {
    return files;
  }
}
