package io.sinter.cli;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each command, on a table partitioned by a binary column and by one that was dropped. */
@Timeout(120)
class OddPartitionsTest {
  @RegisterExtension
  static final MiniClusterExtension CLUSTER =
      new MiniClusterExtension(
          new MiniClusterResourceConfiguration.Builder()
              .setConfiguration(ExecutionEnvironments.embedded(2))
              .setNumberSlotsPerTaskManager(2)
              .build());

  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "tenant", Types.BinaryType.get()),
          optional(3, "batch", Types.IntegerType.get()));

  @TempDir Path dir;
  private TestTable t;

  /** In a path, the even ids' tenant is "+/8=" and the odd ids' is empty. */
  private Record row(long id) {
    byte[] tenant = id % 2 == 0 ? new byte[] {-5, -1} : new byte[0];
    return t.row(id, ByteBuffer.wrap(tenant), 7);
  }

  private JsonNode sinter(String... args) throws IOException {
    return CommandRun.of(ArrayUtils.addAll(args, t.name().text(), "--json")).assertDone().json();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void everyCommandWorks(int version) throws IOException {
    t =
        TestTable.builder()
            .version(version)
            .schema(SCHEMA)
            .partitioned(spec -> spec.identity("tenant").identity("batch"))
            .at(dir.resolve("t"));
    t.append(List.of(row(0), row(1), row(2), row(3)));
    t.append(List.of(row(4), row(5), row(6), row(7)));
    t.deleteByPosition(TestTable.idIn(0));
    t.deleteByEquality(List.of(row(1)), "id");
    t.table().updateSpec().removeField("batch").commit();
    t.table().updateSchema().deleteColumn("batch").commit();
    String start = String.valueOf(t.snapshot().snapshotId());

    sinter("status");
    assertThat(sinter("plan", "--set", "rewrite-all=true").toString())
        .contains("tenant=%2B%2F8%3D/batch=7", "tenant=/batch=7");
    sinter("checkpoint");
    sinter("compact", "--set", "rewrite-all=true");
    assertThat(t.dataFiles()).hasSize(2);
    assertThat(t.head().ids()).containsExactly(2L, 3L, 4L, 5L, 6L, 7L);

    sinter("restore", "--version", start);
    sinter("delete", "--where", "tenant = X'' AND id = 3");
    sinter("purge", "--where", "tenant = X''");
    sinter("optimize", "--zorder-by", "id");
    JsonNode report = sinter("report", "--output", dir.resolve("report.html").toString());
    assertThat(report.toString()).contains("tenant=/batch=7");
    assertThat(report.get("alerts")).isEmpty();

    sinter("vacuum", "--retain-hours", "0", "--force");
    assertThat(sinter("fsck").get("findings")).isEmpty();
    assertThat(t.filesOnDisk().stream().filter(file -> file.endsWith(".parquet"))).hasSize(2);
    assertThat(t.head().rows()).hasToString("[[2, fbff], [4, fbff], [5, ], [6, fbff], [7, ]]");
  }
}
