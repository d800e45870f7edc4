package dev.varve.write;

import dev.varve.api.StallReason;
import dev.varve.compaction.CompactionScheduler;
import dev.varve.compaction.TargetSizes;
import dev.varve.task.Events;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.VersionSet;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds writers back while flush or compaction is behind, so that memory and the number of runs
 * stay bounded. Writers slow down by degrees before they stop. For the holder of the write lock.
 */
public final class WriteController {
  /** Shorter sleeps overshoot, so delays are saved up. */
  private static final long MIN_PAUSE_NANOS = 1_000_000;

  private static final long MAX_PAUSE_NANOS = 100_000_000;

  /** The runs over the slowdown trigger just before writes stop. */
  private static final int MAX_EXCESS = TargetSizes.LEVEL0_STOP - 1 - TargetSizes.LEVEL0_SLOWDOWN;

  private final VersionSet versions;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final boolean compactsByItself;
  private final CompactionScheduler compactions;
  private long owedNanos;

  // Guarded by the monitor, since statistics are read while a writer is stalled.
  private long pastStallNanos;
  private long stalledSince;
  private int stalledThreads;
  private @Nullable StallReason reason;

  public WriteController(
      VersionSet versions,
      CompactionScheduler compactions,
      Scheduler scheduler,
      StoreStatus status,
      boolean compactsByItself) {
    this.versions = versions;
    this.compactions = compactions;
    this.scheduler = scheduler;
    this.status = status;
    this.compactsByItself = compactsByItself;
  }

  /**
   * Delays a write by 1 to 121 ns a byte, growing with the square of level 0's excess, or stops it.
   */
  void throttle(long bytes) {
    int excess = level0Runs() - TargetSizes.LEVEL0_SLOWDOWN;
    if (level0Runs() >= TargetSizes.LEVEL0_STOP && !isStuck()) {
      stopUntil(StallReason.LEVEL0_STOP, () -> level0Runs() < TargetSizes.LEVEL0_STOP || isStuck());
    } else if (excess > 0) {
      delay(
          StallReason.LEVEL0_SLOWDOWN, bytes * Math.min(MAX_EXCESS * MAX_EXCESS, excess * excess));
    }
  }

  /**
   * Delays a write that comes while the previous memtable is being flushed, ever more as the last
   * quarter of the active one fills. Otherwise a writer that is faster than the flush would run
   * until the memtable is full, and then one write would wait for all the rest of the flush. The
   * delay is nothing with a quarter free, 10 ns a byte with a tenth, and 1,250 with a hundredth.
   *
   * @param freeShare of the active memtable, after this write
   */
  void throttleForFlush(long bytes, double freeShare) {
    if (freeShare < 0.25) {
      double nanosPerByte = (1 / (freeShare * freeShare) - 16) / 8;
      delay(StallReason.FLUSH, (long) Math.min(MAX_PAUSE_NANOS, bytes * nanosPerByte));
    }
  }

  private void delay(StallReason why, long nanos) {
    owedNanos += nanos;
    if (owedNanos >= MIN_PAUSE_NANOS) {
      stall(why, () -> scheduler.pause(Duration.ofNanos(Math.min(owedNanos, MAX_PAUSE_NANOS))));
      owedNanos = 0;
    }
  }

  /**
   * Whether level 0 is full and the disk has no room to merge it. Puts must then be refused, not
   * kept waiting.
   */
  public boolean isStuck() {
    return level0Runs() >= TargetSizes.LEVEL0_STOP && compactions.planner().isOutOfRoom();
  }

  /** If nothing compacts, waiting for fewer runs would be waiting for ever. */
  private int level0Runs() {
    return compactsByItself ? versions.current().version().level0Runs() : 0;
  }

  /** Stops the writer until the frozen memtable, if there is one, has been flushed. */
  void awaitNoFrozenMemtable() {
    if (versions.current().frozen() != null) {
      stopUntil(StallReason.FLUSH, () -> versions.current().frozen() == null);
    }
  }

  private void stopUntil(StallReason why, BooleanSupplier condition) {
    stopDuring(why, () -> status.await(condition));
  }

  /** Any thread may call this. */
  public void stopDuring(StallReason why, Runnable wait) {
    long start = scheduler.nanoTime();
    status.report(new Events.Stalled(why));
    try {
      stall(why, wait);
    } finally {
      status.report(new Events.Resumed(Duration.ofNanos(scheduler.nanoTime() - start)));
    }
  }

  private void stall(StallReason why, Runnable wait) {
    countStalled(1, why);
    try {
      wait.run();
    } finally {
      countStalled(-1, why);
    }
  }

  private synchronized void countStalled(int change, StallReason why) {
    pastStallNanos += stalledThreads > 0 ? scheduler.nanoTime() - stalledSince : 0;
    stalledSince = scheduler.nanoTime();
    reason = stalledThreads == 0 ? why : reason;
    stalledThreads += change;
  }

  public synchronized Duration stallTime() {
    return Duration.ofNanos(
        pastStallNanos + (stalledThreads > 0 ? scheduler.nanoTime() - stalledSince : 0));
  }

  /** The slowdown for level 0 counts between its pauses too. */
  public synchronized Optional<StallReason> stallReason() {
    return Optional.ofNullable(
        stalledThreads > 0
            ? reason
            : level0Runs() > TargetSizes.LEVEL0_SLOWDOWN ? StallReason.LEVEL0_SLOWDOWN : null);
  }
}
