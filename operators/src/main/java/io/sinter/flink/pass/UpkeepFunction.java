package io.sinter.flink.pass;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.UpkeepTask;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.util.Collector;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** Runs the task with each number that it is given, and emits its result or its failure. */
final class UpkeepFunction extends RichFlatMapFunction<Long, Tuple3<Integer, Boolean, byte[]>> {
  private static final long serialVersionUID = 1L;

  /** The task's index, whether its result ends here, and some of the result's bytes. */
  static final TypeInformation<Tuple3<Integer, Boolean, byte[]>> FRAME =
      Types.TUPLE(Types.INT, Types.BOOLEAN, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO);

  /** Flink collects no record of more than 2 MB. */
  private static final int FRAME_BYTES = 256 << 10;

  /** A catalog may give out storage credentials with a table, which do not last. */
  private static final Duration FRESH = Duration.ofMinutes(1);

  private final CatalogConfig catalog;
  private final TableName name;
  private final String uuid;
  private final int[] indexes;
  private final byte[][] tasks;
  private transient @Nullable CatalogTables tables;
  private transient @Nullable UpkeepTarget target;
  private transient @Nullable TableView table;
  private transient long loadedAtNanos;

  UpkeepFunction(CatalogConfig catalog, TableView table, Map<Integer, byte[]> tasks) {
    this.catalog = catalog;
    this.name = table.name();
    this.uuid = table.uuid();
    this.indexes = tasks.keySet().stream().mapToInt(Integer::intValue).toArray();
    this.tasks = tasks.values().toArray(byte[][]::new);
  }

  @Override
  public void flatMap(Long number, Collector<Tuple3<Integer, Boolean, byte[]>> out)
      throws IOException, InterruptedException {
    byte[] result;
    try {
      result =
          InstantiationUtil.serializeObject(
              run((UpkeepTask<?>) deserialize(tasks[number.intValue()])));
    } catch (Throwable e) {
      // Thrown, it would reach Flink's log with whatever credential its message quotes.
      result = InstantiationUtil.serializeObject(catalog.describe(e));
    }
    if (Thread.interrupted()) {
      // A read that was interrupted says nothing of its file.
      throw new InterruptedException();
    }
    for (int from = 0; from < result.length; from += FRAME_BYTES) {
      int to = Math.min(result.length, from + FRAME_BYTES);
      out.collect(
          Tuple3.of(
              indexes[number.intValue()],
              to == result.length,
              Arrays.copyOfRange(result, from, to)));
    }
  }

  private Object run(UpkeepTask<?> task) {
    if (target == null) {
      tables = new CatalogTables(catalog);
      target = UpkeepTarget.of(tables.handle(name));
    }
    if (table == null || System.nanoTime() - loadedAtNanos > FRESH.toNanos()) {
      TableView loaded = target.refresh();
      if (!uuid.isEmpty() && !uuid.equals(loaded.uuid())) {
        throw new SinterException(
            Code.COMMIT_REJECTED, "Cannot go on: the cluster finds another table under " + name);
      }
      table = loaded;
      loadedAtNanos = System.nanoTime();
    }
    return task.run(target, table);
  }

  /** What the joined frames of one task hold. A failure is thrown. */
  static Object result(byte[] frames) {
    Object result = deserialize(frames);
    if (result instanceof Problem problem) {
      throw problem.toException();
    }
    return result;
  }

  private static Object deserialize(byte[] bytes) {
    try {
      return InstantiationUtil.deserializeObject(bytes, UpkeepFunction.class.getClassLoader());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    if (tables != null) {
      tables.close();
    }
  }
}
