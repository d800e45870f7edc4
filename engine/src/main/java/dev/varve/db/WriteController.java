package dev.varve.db;

import dev.varve.api.Event;
import dev.varve.compaction.TargetSizes;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.VersionSet;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Holds writers back while flush or compaction is behind, so that memory and the number of runs
 * stay bounded. Writers slow down by degrees before they stop. For the holder of the write lock.
 */
final class WriteController {
  /** Shorter sleeps overshoot, so delays are saved up. */
  private static final long MIN_PAUSE_NANOS = 1_000_000;

  private static final long MAX_PAUSE_NANOS = 100_000_000;

  private final VersionSet versions;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final boolean compactsByItself;
  private long owedNanos;

  // Guarded by the monitor, since statistics are read while a writer is stalled.
  private long pastStallNanos;
  private long stalledSince;
  private boolean stalled;

  WriteController(
      VersionSet versions, Scheduler scheduler, StoreStatus status, boolean compactsByItself) {
    this.versions = versions;
    this.scheduler = scheduler;
    this.status = status;
    this.compactsByItself = compactsByItself;
  }

  /**
   * Delays a write by 1 to 121 ns a byte, growing with the square of level 0's excess, or stops it.
   */
  void throttle(long bytes) {
    int excess = level0Runs() - TargetSizes.LEVEL0_SLOWDOWN;
    if (level0Runs() >= TargetSizes.LEVEL0_STOP) {
      stopUntil(() -> level0Runs() < TargetSizes.LEVEL0_STOP);
    } else if (excess > 0) {
      owedNanos += bytes * excess * excess;
      if (owedNanos >= MIN_PAUSE_NANOS) {
        stall(() -> scheduler.pause(Duration.ofNanos(Math.min(owedNanos, MAX_PAUSE_NANOS))));
        owedNanos = 0;
      }
    }
  }

  /** If nothing compacts, waiting for fewer runs would be waiting for ever. */
  private int level0Runs() {
    return compactsByItself ? versions.current().version().level0Runs() : 0;
  }

  /** Stops the writer until the frozen memtable, if there is one, has been flushed. */
  void awaitNoFrozenMemtable() {
    if (versions.current().frozen() != null) {
      stopUntil(() -> versions.current().frozen() == null);
    }
  }

  private void stopUntil(BooleanSupplier condition) {
    Duration before = stallTime();
    status.report(new Event.Stalled());
    try {
      stall(() -> status.await(condition));
    } finally {
      status.report(new Event.Resumed(stallTime().minus(before)));
    }
  }

  private void stall(Runnable wait) {
    setStalled(true);
    try {
      wait.run();
    } finally {
      setStalled(false);
    }
  }

  private synchronized void setStalled(boolean nowStalled) {
    pastStallNanos += stalled ? scheduler.nanoTime() - stalledSince : 0;
    stalledSince = scheduler.nanoTime();
    stalled = nowStalled;
  }

  synchronized Duration stallTime() {
    return Duration.ofNanos(pastStallNanos + (stalled ? scheduler.nanoTime() - stalledSince : 0));
  }
}
