package io.sinter.delta.log;

import io.sinter.Internal;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.DelegateFileIO;

/** What a Delta log needs of a store, beyond a {@link DelegateFileIO}. Thread-safe. */
@Internal
public interface LogStore {
  /** A file of a directory. */
  record Listed(String name, long size, long millis) {}

  /**
   * A whole file.
   *
   * @param tag differs once another file has taken its place
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Stored(byte[] bytes, long millis, String tag) {}

  /** For all other files of the table. */
  DelegateFileIO io();

  /** The files in a directory from this name on, in order. None if it is missing. */
  List<Listed> list(String directory, String from);

  /** The names of the directories in a directory. */
  List<String> directories(String directory);

  /** Whether the directory is there. On an object store, that takes a file in it. */
  boolean hasDirectory(String directory);

  Optional<Stored> read(String location);

  /** The {@link Stored#tag}; empty if the file is missing. */
  Optional<String> tag(String location);

  /**
   * Writes a file that appears whole or not at all. Returns false if the name is taken.
   *
   * @throws CommitRefusal if it is sure not to appear
   * @throws CommitStateUnknownException if it may have, or may yet
   */
  boolean putIfAbsent(String location, byte[] bytes);

  /** For hints, which a reader can do without. */
  void overwrite(String location, byte[] bytes);

  /**
   * Refuses a table on which another writer could overwrite a commit.
   *
   * @return a warning if that depends on who the others are
   */
  Optional<String> checkAtomicCommits(String table);
}
