package io.sinter.verify;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.io.IoParallelism;
import io.sinter.options.JobSettings;
import io.sinter.snapshot.ManifestCache;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hands the gate publications that are wrong in one way each, made with Iceberg's own commits. */
class PublicationGateTest {
  private static final String PLANTED = "planted";

  private TestTable source;
  private DataFile second;
  private DeleteFile positions;

  @BeforeEach
  void fill(@TempDir Path dir) {
    source = TestTable.builder().format(FileFormat.AVRO).at(dir);
    source.append(source.rows(0, 10, "a"));
    second = source.append(source.rows(10, 20, "b")).get(0);
    positions = source.deleteByPosition(TestTable.idIn(1)).get(0);
    source.table().manageSnapshots().createBranch(PLANTED).commit();
  }

  private void check() {
    TableView table = source.view();
    ManifestCache manifests = new ManifestCache(IoParallelism.NONE);
    PublicationGate.check(
        table,
        JobSettings.NONE.resolve(Map.of("sinter.publish-to", PLANTED)),
        manifests.index(table, source.snapshot(), file -> false),
        manifests.index(table, table.head(PLANTED), file -> false),
        List.of());
  }

  private void assertRejected(String why) {
    assertThatThrownBy(this::check).isInstanceOf(SinterException.class).hasMessageContaining(why);
  }

  private RewriteFiles plant() {
    long head = source.table().snapshot(PLANTED).snapshotId();
    return source.table().newRewrite().toBranch(PLANTED).validateFromSnapshot(head);
  }

  @Test
  void passesTheSameFiles() {
    assertThatNoException().isThrownBy(this::check);
  }

  @Test
  void rejectsALostDataFile() {
    plant().deleteFile(second).commit();

    assertRejected("lacks other data files");
  }

  @Test
  void rejectsAFileThatNoTaskWrote() {
    source.onBranch(PLANTED).append(source.rows(20, 21, "c"));

    assertRejected("otherwise than it was verified");
  }

  @Test
  void rejectsAFileListedAgainUnderANewNumber() {
    source.table().newFastAppend().toBranch(PLANTED).appendFile(second).commit();

    assertRejected("otherwise than it was verified");
  }

  @Test
  void rejectsALostPositionDelete() {
    plant().deleteFile(positions).commit();

    assertRejected("lacks " + positions.location());
  }

  @Test
  void rejectsAnEqualityDeleteThatNoTaskResolved() {
    source.deleteByEquality(3);

    assertRejected("a delete that no task resolved");
  }

  @Test
  void rejectsAnEqualityDeleteThatItKept() {
    source.deleteByEquality(3);
    source
        .table()
        .manageSnapshots()
        .replaceBranch(PLANTED, source.snapshot().snapshotId())
        .commit();

    assertRejected("a delete file that it may not have");
  }

  @Test
  void rejectsAnEntryWithAnotherSize() throws IOException {
    Table table = source.table();
    Snapshot adding = table.snapshot(source.snapshot().parentId());
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(
            2, table.spec(), table.io().newOutputFile(table.location() + "/sized.avro"), null);
    try (writer) {
      DataFile shorter =
          DataFiles.builder(table.spec()).copy(second).withFileSizeInBytes(9).build();
      writer.existing(
          shorter, adding.snapshotId(), adding.sequenceNumber(), adding.sequenceNumber());
    }
    table
        .rewriteManifests()
        .deleteManifest(adding.dataManifests(table.io()).get(0))
        .addManifest(writer.toManifestFile())
        .commit();

    assertRejected("otherwise than it was verified");
  }
}
