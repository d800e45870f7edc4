package dev.varve.kafka;

import dev.varve.Varve;
import dev.varve.error.VarveException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Flushes the memtable after a commit, but at most once in an interval; a commit that comes sooner
 * is flushed when the interval ends. Kafka may commit ten times a second, and each flush writes a
 * table.
 */
final class CommitFlusher {
  private final Varve db;
  private final long intervalNanos;
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private volatile long lastNanos;

  CommitFlusher(Varve db, Duration interval) {
    this.db = db;
    this.intervalNanos = interval.toNanos();
    this.lastNanos = System.nanoTime() - intervalNanos;
  }

  void afterCommit() {
    long wait = lastNanos + intervalNanos - System.nanoTime();
    if (wait <= 0) {
      flush();
    } else if (!scheduled.getAndSet(true)) {
      // A timer is needed: an idle task gets no further commit that could trigger the flush.
      CompletableFuture.delayedExecutor(wait, TimeUnit.NANOSECONDS).execute(this::flushLate);
    }
  }

  private void flush() {
    lastNanos = System.nanoTime();
    db.flush();
  }

  private void flushLate() {
    scheduled.set(false);
    try {
      flush();
    } catch (IllegalStateException | VarveException e) {
      // Either the store was closed, which flushes it, or it failed, which its next write reports.
    }
  }
}
