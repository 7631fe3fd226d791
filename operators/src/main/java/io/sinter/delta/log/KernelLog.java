package io.sinter.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.UnsupportedProtocolVersionException;
import io.delta.kernel.exceptions.UnsupportedTableFeatureException;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.replay.ActionsIterator;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Has Delta Kernel find and read the checkpoints and commits that make up a version. */
@Internal
public final class KernelLog {
  private static final int BATCH_ROWS = 1024;

  private final LogDirectory log;
  private final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private final Engine engine;

  public KernelLog(LogDirectory log) {
    this.log = log;
    this.engine = DefaultEngine.create(new KernelFiles(log, written));
  }

  public LogState stateAt(long version) {
    LogState.Builder state = new LogState.Builder();
    try (var batches =
        new ActionsIterator(
            engine,
            snapshot(version).getLogSegment().allLogFilesReversed(),
            ActionTypes.ALL,
            Optional.empty())) {
      while (batches.hasNext()) {
        try (CloseableIterator<Row> rows = batches.next().getColumnarBatch().getRows()) {
          rows.forEachRemaining(row -> take(row, state));
        }
      }
      return state.build(version);
    } catch (IOException | RuntimeException e) {
      throw failure("version " + version, e);
    }
  }

  private static void take(Row row, LogState.Builder state) {
    for (int i = 0; i < ActionTypes.ALL.length(); i++) {
      if (!row.isNullAt(i)) {
        state.take(
            ActionTypes.ALL.at(i).getName(), LogJson.parse(JsonUtils.rowToJson(row.getStruct(i))));
      }
    }
  }

  private SnapshotImpl snapshot(long version) {
    return (SnapshotImpl) TableManager.loadSnapshot(log.table()).atVersion(version).build(engine);
  }

  /** The version that was current at a time before that of the head. */
  public long versionAt(Instant time, long head) {
    try {
      return TableManager.loadSnapshot(log.table())
          .atTimestamp(time.toEpochMilli(), snapshot(head))
          .build(engine)
          .getVersion();
    } catch (RuntimeException e) {
      throw failure("the version of " + time, e);
    }
  }

  /** The version of the checkpoint from which a reader of this version starts. */
  public Optional<Long> checkpointOf(long version) {
    try {
      return snapshot(version).getLogSegment().getCheckpointVersionOpt();
    } catch (RuntimeException e) {
      throw failure("version " + version, e);
    }
  }

  private SinterException failure(String what, Exception cause) {
    boolean unsupported =
        cause instanceof UnsupportedTableFeatureException
            || cause instanceof UnsupportedProtocolVersionException
            || Problem.cause(cause).contains("catalogManaged");
    return new SinterException(
        unsupported ? Code.UNSUPPORTED_TABLE : Code.UNREADABLE_FILE,
        "Cannot read %s of %s: %s".formatted(what, log.table(), Problem.cause(cause)));
  }

  /** A Parquet file with a row for each action. */
  byte[] toParquet(List<Supplier<JsonNode>> actions, boolean onlyFiles) {
    StructType schema = onlyFiles ? ActionTypes.FILES : ActionTypes.ALL;
    Iterator<FilteredColumnarBatch> batches =
        IntStream.iterate(0, from -> from == 0 || from < actions.size(), from -> from + BATCH_ROWS)
            .mapToObj(from -> actions.subList(from, Math.min(actions.size(), from + BATCH_ROWS)))
            .map(some -> new FilteredColumnarBatch(batch(some, schema), Optional.empty()))
            .iterator();
    try {
      engine
          .getParquetHandler()
          .writeParquetFileAtomically(log.file("checkpoint"), Utils.toCloseableIterator(batches));
      return written.toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      written.reset();
    }
  }

  private ColumnarBatch batch(List<Supplier<JsonNode>> actions, StructType schema) {
    List<String> lines = actions.stream().map(action -> LogJson.text(action.get())).toList();
    return engine
        .getJsonHandler()
        .parseJson(
            VectorUtils.buildColumnVector(lines, StringType.STRING), schema, Optional.empty());
  }
}
