package io.sinter.commit.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes that add no snapshot end as snapshots do: applied, rejected or unknown. */
class MetadataCommitTest {
  private final AtomicInteger attempts = new AtomicInteger();
  private TestTable table;

  @BeforeEach
  void create(@TempDir Path directory) {
    table = TestTable.builder().at(directory);
    table.append(table.rows(0, 2, "v"));
  }

  /** The catalog treats each attempt as the hook says, which is given the attempt's number. */
  private TableHandle handle(BiConsumer<Integer, Runnable> catalog) {
    return UpkeepFixtures.hooked(
            Duration.ZERO,
            table,
            (updated, swap) -> catalog.accept(attempts.incrementAndGet(), swap))
        .table();
  }

  private static void setOwner(TableHandle handle, Backoff backoff) {
    MetadataCommit.editProperties(handle, backoff, properties -> properties.put("owner", "ops"));
  }

  private Map<String, String> properties() {
    return table.view().properties();
  }

  private static RuntimeException noReply() {
    return new CommitStateUnknownException(new IOException("Connection reset"));
  }

  private static void assertFails(Runnable commit, Code code, String message) {
    assertThatThrownBy(commit::run)
        .isInstanceOfSatisfying(SinterException.class, e -> assertThat(e.code()).isEqualTo(code))
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void anAttemptThatLandedWithoutAReplyIsFoundEvenIfItWasTheLast(int landing) {
    setOwner(
        handle(
            (attempt, swap) -> {
              if (attempt == landing) {
                swap.run();
              }
              throw noReply();
            }),
        Backoff.NONE);

    assertThat(attempts).hasValue(landing);
    assertThat(properties()).containsEntry("owner", "ops");
  }

  @Test
  void aLostRaceIsDecidedAfreshAndKeepsTheNeighboursChange() {
    setOwner(
        handle(
            (attempt, swap) -> {
              if (attempt == 1) {
                table.table().updateProperties().set("tier", "gold").commit();
              }
              swap.run();
            }),
        Backoff.NONE);

    assertThat(attempts).hasValue(2);
    assertThat(properties()).containsEntry("owner", "ops").containsEntry("tier", "gold");
  }

  @Test
  void aCatalogThatAlwaysSaysNoHasRejectedIt() {
    TableHandle refusing =
        handle(
            (attempt, swap) -> {
              throw new CommitFailedException("The table is locked");
            });

    assertFails(
        () -> setOwner(refusing, Backoff.NONE),
        Code.COMMIT_REJECTED,
        "in 60 attempts: The table is locked");
    assertThat(properties()).doesNotContainKey("owner");
  }

  @Test
  void anAttemptThatMayYetLandIsUnknown() {
    List<Runnable> delayed = new ArrayList<>();
    TableHandle silent =
        handle(
            (attempt, swap) -> {
              delayed.add(swap);
              throw noReply();
            });

    assertFails(() -> setOwner(silent, Backoff.NONE), Code.COMMIT_UNKNOWN, "landed: Connection");

    assertThat(properties()).doesNotContainKey("owner");
    delayed.get(0).run();
    assertThat(properties()).containsEntry("owner", "ops");
  }

  @Test
  void upkeepWaitsOutAnOutageAndAPropertyDoesNot() {
    Backoff patient =
        new Backoff() {
          @Override
          public void pause(int attempt) {}

          @Override
          public Duration patience() {
            return Duration.ofHours(1);
          }
        };
    TableHandle away =
        handle(
            (attempt, swap) -> {
              if (attempt < 10) {
                throw noReply();
              }
              swap.run();
            });

    assertFails(() -> setOwner(away, patient), Code.COMMIT_UNKNOWN, "Cannot tell whether");
    assertThat(attempts).hasValue(3);

    MetadataCommit.run(
        away,
        patient,
        table.view(),
        base -> base.isV3() ? null : base.metadata().upgradeToFormatVersion(3));
    assertThat(attempts).hasValue(10);
    assertThat(table.view().isV3()).isTrue();
  }

  @Test
  void aRefusalAfterALostRaceKeepsItsOwnCode() {
    TableHandle racing =
        handle(
            (attempt, swap) -> {
              table.table().updateProperties().set("frozen", "true").commit();
              swap.run();
            });
    MetadataCommit.Edit edit =
        base -> {
          if (base.properties().containsKey("frozen")) {
            throw SinterException.badInput("It is frozen");
          }
          return base.metadata().upgradeToFormatVersion(3);
        };

    assertFails(
        () -> MetadataCommit.run(racing, Backoff.NONE, table.view(), edit),
        Code.BAD_INPUT,
        "It is frozen");
    assertThat(table.view().isV3()).isFalse();
  }
}
