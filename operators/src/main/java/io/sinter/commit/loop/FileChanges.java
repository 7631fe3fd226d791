package io.sinter.commit.loop;

import io.sinter.Internal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;

/** The files that one snapshot is to remove and add. */
@Internal
public final class FileChanges {
  private record Copy(DeleteFile file, long sequenceNumber) {}

  // Lists, because Iceberg must be given each entry of a file that is listed twice.
  private final List<DataFile> removedData = new ArrayList<>();
  private final List<DataFile> addedData = new ArrayList<>();
  private final List<DeleteFile> removedDeletes = new ArrayList<>();
  private final List<DeleteFile> addedDeletes = new ArrayList<>();
  private final List<Copy> copies = new ArrayList<>();

  public void removeRows(DataFile file) {
    removedData.add(file);
  }

  public void addRows(DataFile file) {
    addedData.add(file);
  }

  public void removeDeletes(DeleteFile file) {
    removedDeletes.add(file);
  }

  public void addDeletes(DeleteFile file) {
    addedDeletes.add(file);
  }

  /** Only {@link #asRewrite} can give a file an earlier sequence number. */
  public void addDeletes(DeleteFile file, long sequenceNumber) {
    copies.add(new Copy(file, sequenceNumber));
  }

  public boolean isEmpty() {
    return Stream.of(removedData, addedData, removedDeletes, addedDeletes, copies)
        .allMatch(List::isEmpty);
  }

  public List<DataFile> removedData() {
    return Collections.unmodifiableList(removedData);
  }

  List<DataFile> addedData() {
    return addedData;
  }

  public List<DeleteFile> removedDeletes() {
    return Collections.unmodifiableList(removedDeletes);
  }

  /** Copies included. */
  public List<DeleteFile> addedDeletes() {
    return Stream.concat(addedDeletes.stream(), copies.stream().map(Copy::file)).toList();
  }

  public List<String> addedLocations() {
    return Stream.concat(addedData.stream(), addedDeletes().stream())
        .map(file -> file.location())
        .toList();
  }

  /** An update that other writers, and readers of changes, see. */
  public RowDelta asRowDelta(Table table) {
    RowDelta delta = table.newRowDelta().validateDeletedFiles();
    removedData.forEach(delta::removeRows);
    removedDeletes.forEach(delta::removeDeletes);
    addedData.forEach(delta::addRows);
    addedDeletes.forEach(delta::addDeletes);
    return delta;
  }

  /** An update that changes no row. */
  public RewriteFiles asRewrite(Table table) {
    RewriteFiles rewrite = table.newRewrite();
    removedData.forEach(rewrite::deleteFile);
    removedDeletes.forEach(rewrite::deleteFile);
    addedData.forEach(rewrite::addFile);
    addedDeletes.forEach(rewrite::addFile);
    copies.forEach(copy -> rewrite.addFile(copy.file(), copy.sequenceNumber()));
    return rewrite;
  }

  public static Set<String> locations(List<? extends ContentFile<?>> files) {
    return files.stream().map(ContentFile::location).collect(Collectors.toSet());
  }
}
