package io.sinter.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.Ballast;
import io.sinter.testing.Compactor;
import io.sinter.testing.HookedIO.Access;
import io.sinter.testing.TestTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A task and a commit read what their change needs, whatever else the table holds. */
class LargeTableTest extends Scenario {
  /** More than a manifest may have to be kept whole. */
  private static final int FILES = 1100;

  private final List<String> read = new CopyOnWriteArrayList<>();

  private Compactor watched(String... options) {
    Compactor sinter = sinter(options);
    sinter.onStorage(
        (access, location) -> {
          if (access == Access.READ) {
            read.add(location);
          }
        });
    return sinter;
  }

  private List<String> manifests() {
    return t.snapshot().allManifests(t.table().io()).stream().map(ManifestFile::path).toList();
  }

  private List<String> realFiles() {
    return t.dataFiles().stream()
        .map(DataFile::location)
        .filter(location -> !location.startsWith("/ballast"))
        .toList();
  }

  @Test
  void aTaskReadsItsInputsItsOutputAndNoManifest() {
    given(avro(2).partitioned(spec -> spec.identity("region")), 10);
    t.append(t.rows(10, 20, "second"));
    Ballast.add(t, "eu", FILES);
    List<String> inputs = realFiles();
    String list = t.snapshot().manifestListLocation();
    Compactor.Work work = watched().plan();
    read.clear();

    work.run();
    Set<String> byTasks = new HashSet<>(read);
    assertThat(work.commit().commits()).isOne();

    byTasks.remove(list);
    assertThat(byTasks)
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(inputs.stream(), realFiles().stream()).toList());
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void anAttemptAfterALostRaceReadsOnlyWhatIsNew(int version) {
    given(avro(version).partitioned(spec -> spec.identity("region")), 10);
    t.append(t.rows(10, 20, "second"));
    Ballast.add(t, "eu", FILES);
    // The inputs now share a large manifest, which the commit must copy.
    t.table().rewriteManifests().clusterBy(file -> 0).commit();
    String untouched = Ballast.add(t, "other", FILES);
    Compactor sinter = watched();
    Compactor.Work work = sinter.start();
    read.clear();
    List<String> byFirstAttempt = new ArrayList<>();
    List<String> byWriter = new ArrayList<>();
    sinter.beforeNextCommit(
        () -> {
          t.append(t.rows(20, 22, "meanwhile"));
          byWriter.addAll(List.of(t.snapshot().manifestListLocation(), manifests().get(0)));
          byFirstAttempt.addAll(read);
          read.clear();
        });

    assertThat(work.commit().conflicts()).isOne();

    assertThat(byFirstAttempt).doesNotContain(untouched);
    // Its own list is read back, and so is the manifest of its outputs, which inherit from that.
    assertThat(read)
        .containsExactlyInAnyOrder(
            byWriter.get(0),
            byWriter.get(1),
            t.snapshot().manifestListLocation(),
            manifests().get(0));
  }

  @Test
  @NeedsGuards("scope")
  void aDeleteStaysForAFileThatNoTaskNames() {
    given(avro(2), 10);
    t.deleteByEquality(3);
    t.append(t.rows(10, 20, "second"));
    Compactor.Work work = sinter(REWRITE_ALL, "max-file-group-size-bytes=600").plan();

    // The newer file's task alone: by itself it leaves no file that the delete applies to.
    assertCommits(work.only(1).run());

    assertThat(t.head().ids()).hasSize(19).doesNotContain(3L);
  }

  @Test
  void aCommitRetiresDanglingDeletesOfOtherPartitions() {
    given(avro(2).partitioned(spec -> spec.identity("region")), 10);
    t.deleteByEquality(1);
    t.deleteByPosition(TestTable.idIn(3));
    t.deleteByPositionPerPartition(TestTable.idIn(5));
    t.table().newDelete().deleteFromRowFilter(Expressions.equal("region", "us")).commit();
    t.append(List.of(t.row(10L, "eu", "second")));
    t.deleteByEquality(1);

    assertCommits(sinter().start());

    assertThat(t.deleteFiles()).isEmpty();
  }
}
