package io.sinter.rewrite;

import java.util.ArrayList;
import java.util.List;

/**
 * The heap that the tasks of one process share. A task waits until its claim fits, and one that
 * claims more than there is runs alone. Thread-safe.
 *
 * <p>Claims are granted in order, with one exception. While a claim waits for older ones to end,
 * younger ones that fit may pass it, so that one slow or hanging task does not stop every table.
 * Once the older ones are out of its way nobody passes it, so it never starves.
 */
final class HeapBudget {
  /**
   * Two thirds of the heap. The manifest cache may take nearly a quarter, and the rest is for
   * Flink, planning, commits and the collector.
   */
  static final HeapBudget PROCESS = new HeapBudget(Runtime.getRuntime().maxMemory() / 3 * 2);

  private final long totalBytes;

  /** Granted or waiting, oldest first. */
  private final List<Claim> claims = new ArrayList<>();

  HeapBudget(long totalBytes) {
    this.totalBytes = totalBytes;
  }

  /** Joins the queue, and returns at once. */
  synchronized Claim claim(long bytes) {
    Claim claim = new Claim(Math.min(bytes, totalBytes));
    claims.add(claim);
    grant();
    return claim;
  }

  private void grant() {
    long free = totalBytes;
    for (Claim claim : claims) {
      free -= claim.granted ? claim.bytes : 0;
    }
    long heldByOlder = 0;
    for (Claim claim : claims) {
      if (!claim.granted && claim.bytes <= free) {
        claim.granted = true;
        free -= claim.bytes;
      } else if (!claim.granted && claim.bytes <= totalBytes - heldByOlder) {
        // Only those who passed it are in its way.
        break;
      }
      heldByOlder += claim.granted ? claim.bytes : 0;
    }
    notifyAll();
  }

  /** A part of the heap, or a place in the queue for it. */
  final class Claim {
    private final long bytes;
    private boolean granted;

    private Claim(long bytes) {
      this.bytes = bytes;
    }

    boolean isWaiting() {
      synchronized (HeapBudget.this) {
        return !granted && claims.contains(this);
      }
    }

    /** Returns once the claim has been granted, or released. */
    void await() throws InterruptedException {
      synchronized (HeapBudget.this) {
        while (isWaiting()) {
          HeapBudget.this.wait();
        }
      }
    }

    /** Any thread may call this, and more than once. */
    void release() {
      synchronized (HeapBudget.this) {
        claims.remove(this);
        grant();
      }
    }
  }
}
