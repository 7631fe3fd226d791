package io.sinter.table;

import io.sinter.Internal;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Hadoop's local file system, without a process per file, and with a rename fit for commits. */
@Internal
public final class LocalDisk extends LocalFileSystem {
  public LocalDisk() {
    super(new Raw());
  }

  private static final class Raw extends RawLocalFileSystem {
    /** Without its native library Hadoop would run chmod for each file. The umask applies. */
    @Override
    public void setPermission(Path path, FsPermission permission) {}

    /**
     * A path-based table commits by renaming to the next version's name, and a POSIX rename would
     * replace a neighbour's commit of that version. A hard link fails instead.
     */
    @Override
    public boolean rename(Path source, Path target) throws IOException {
      if (!target.getName().endsWith(".metadata.json")) {
        return super.rename(source, target);
      }
      File from = pathToFile(source);
      try {
        Files.createLink(pathToFile(target).toPath(), from.toPath());
      } catch (FileAlreadyExistsException taken) {
        return false;
      } catch (FileSystemException | UnsupportedOperationException noHardLinks) {
        return super.rename(source, target);
      }
      Files.deleteIfExists(from.toPath());
      return true;
    }
  }
}
