package io.sinter.flink;

import io.sinter.flink.StageMessages.Signal;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;

/**
 * Feedback through a global aggregate on the JobManager. Its values bypass the user class loader,
 * so they are bytes; and it outlives a failover, so it is told the epoch.
 */
final class AggregateFeedback implements Feedback {
  private static final long PROBE_INTERVAL_MILLIS = 5;
  private static final long OTHER_EPOCH = -1;

  private enum Verb {
    BEGIN,
    SEND,
    DRAIN,
    PROBE
  }

  private record Call(Verb verb, long epoch, List<Signal> signals) implements Serializable {}

  /** How often the epoch's planner has drained, and what it has not yet taken. */
  private record Reply(long drains, List<Signal> signals) implements Serializable {}

  private final GlobalAggregateManager manager;
  private final String name;
  private final Map<Long, Boolean> alive = new ConcurrentHashMap<>();

  AggregateFeedback(GlobalAggregateManager manager, String uid) {
    this.manager = manager;
    this.name = uid + "-feedback";
  }

  @Override
  public void begin(long epoch) throws IOException {
    call(Verb.BEGIN, epoch, List.of());
  }

  @Override
  public void send(long epoch, Signal signal) throws IOException {
    call(Verb.SEND, epoch, List.of(signal));
  }

  @Override
  public List<Signal> drain(long epoch) throws IOException {
    Reply reply = call(Verb.DRAIN, epoch, List.of());
    if (reply.drains() == OTHER_EPOCH) {
      throw new IOException("Another planner has taken over " + name);
    }
    return reply.signals();
  }

  /** The aggregate may still hold a dead planner's epoch, so only a further drain proves life. */
  @Override
  public boolean isAlive(long epoch) throws IOException, InterruptedException {
    Boolean known = alive.get(epoch);
    if (known != null) {
      return known;
    }
    long first = call(Verb.PROBE, epoch, List.of()).drains();
    long latest = first;
    while (latest == first && latest != OTHER_EPOCH) {
      Thread.sleep(PROBE_INTERVAL_MILLIS);
      latest = call(Verb.PROBE, epoch, List.of()).drains();
    }
    alive.put(epoch, latest != OTHER_EPOCH);
    return latest != OTHER_EPOCH;
  }

  private Reply call(Verb verb, long epoch, List<Signal> signals) throws IOException {
    byte[] call = RecordSerializer.toBytes(new Call(verb, epoch, signals));
    return (Reply)
        RecordSerializer.fromBytes(manager.updateGlobalAggregate(name, call, new Exchange()));
  }

  private static final class Mailbox {
    private final List<Signal> signals = new ArrayList<>();
    private long epoch;
    private long drains;
    private byte[] reply = new byte[0];

    Reply answer(Call call) {
      if (call.verb() == Verb.BEGIN) {
        epoch = call.epoch();
        signals.clear();
      } else if (call.epoch() != epoch) {
        return new Reply(OTHER_EPOCH, List.of());
      } else if (call.verb() == Verb.DRAIN) {
        Reply taken = new Reply(++drains, List.copyOf(signals));
        signals.clear();
        return taken;
      }
      signals.addAll(call.signals());
      return new Reply(drains, List.of());
    }
  }

  /** The JobManager runs add and getResult back to back, on one thread. */
  private static final class Exchange implements AggregateFunction<byte[], Mailbox, byte[]> {
    private static final long serialVersionUID = 1L;

    @Override
    public Mailbox createAccumulator() {
      return new Mailbox();
    }

    @Override
    public Mailbox add(byte[] call, Mailbox mailbox) {
      try {
        mailbox.reply =
            RecordSerializer.toBytes(mailbox.answer((Call) RecordSerializer.fromBytes(call)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return mailbox;
    }

    @Override
    public byte[] getResult(Mailbox mailbox) {
      return mailbox.reply;
    }

    @Override
    public Mailbox merge(Mailbox first, Mailbox second) {
      throw new UnsupportedOperationException("A global aggregate has one accumulator");
    }
  }
}
