package io.sinter.flink;

import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.watch.TableChange;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.jobgraph.tasks.TaskOperatorEventGateway;
import org.apache.flink.runtime.source.event.SourceEventWrapper;
import org.apache.flink.util.SerializedValue;
import org.jspecify.annotations.Nullable;

/**
 * The watch stage. It has no splits and no state: after a restart it looks at every table again.
 */
final class WatchSource implements Source<TableChange, WatchSource.Nothing, WatchSource.Nothing> {
  private static final long serialVersionUID = 1L;

  /** Stands where Flink wants a split and a checkpoint. */
  record Nothing() implements SourceSplit {
    @Override
    public String splitId() {
      return "nothing";
    }
  }

  private record PassEnded() implements SourceEvent {}

  private final JobSpec job;

  WatchSource(JobSpec job) {
    this.job = job;
  }

  /** Ends the source of one pass, from a later stage, by way of its enumerator. */
  static void end(JobSpec job, TaskOperatorEventGateway jobManager) throws IOException {
    // How Flink derives an operator's id from its uid. Savepoints rely on it, so it cannot change.
    byte[] uid = JobTopology.uid(job, JobTopology.WATCH).getBytes(StandardCharsets.UTF_8);
    OperatorID id = new OperatorID(Hashing.murmur3_128().hashBytesTo128Bits(uid).toByteArray());
    jobManager.sendOperatorEventToCoordinator(
        id, new SerializedValue<>(new SourceEventWrapper(new PassEnded())));
  }

  @Override
  public Boundedness getBoundedness() {
    // Even for one pass: in batch mode the planner would wait for stages that have not started.
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<TableChange, Nothing> createReader(SourceReaderContext context) {
    return new WatchReader(job);
  }

  @Override
  public SplitEnumerator<Nothing, Nothing> createEnumerator(
      SplitEnumeratorContext<Nothing> context) {
    return new NoSplits(context);
  }

  @Override
  public SplitEnumerator<Nothing, Nothing> restoreEnumerator(
      SplitEnumeratorContext<Nothing> context, Nothing checkpoint) {
    return new NoSplits(context);
  }

  @Override
  public SimpleVersionedSerializer<Nothing> getSplitSerializer() {
    return new NoBytes();
  }

  @Override
  public SimpleVersionedSerializer<Nothing> getEnumeratorCheckpointSerializer() {
    return new NoBytes();
  }

  private static final class NoSplits implements SplitEnumerator<Nothing, Nothing> {
    private final SplitEnumeratorContext<Nothing> context;
    private boolean endIsDue;

    NoSplits(SplitEnumeratorContext<Nothing> context) {
      this.context = context;
    }

    @Override
    public void handleSourceEvent(int subtask, SourceEvent passEnded) {
      endIsDue = true;
      context.registeredReaders().keySet().forEach(this::addReader);
    }

    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<Nothing> splits, int subtask) {}

    @Override
    public void addReader(int subtask) {
      // Once only: after a restart the pass begins again.
      if (endIsDue) {
        endIsDue = false;
        context.signalNoMoreSplits(subtask);
      }
    }

    @Override
    public Nothing snapshotState(long checkpointId) {
      return new Nothing();
    }

    @Override
    public void close() {}
  }

  private static final class NoBytes implements SimpleVersionedSerializer<Nothing> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(Nothing nothing) {
      return new byte[0];
    }

    @Override
    public Nothing deserialize(int version, byte[] bytes) {
      return new Nothing();
    }
  }
}
