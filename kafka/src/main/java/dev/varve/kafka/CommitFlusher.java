package dev.varve.kafka;

import dev.varve.Varve;
import dev.varve.error.VarveException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Gets each commit to disk: at once, or if there has just been a flush, when the interval is over.
 * Each flush makes a table, and commits may come ten times a second.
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
      // Kafka does not commit a task again until it has more input.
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
      // Closing has flushed it, or it has failed and will say so at the next write.
    }
  }
}
