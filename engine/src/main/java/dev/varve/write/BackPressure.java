package dev.varve.write;

import dev.varve.api.Event;
import dev.varve.task.Health;
import dev.varve.task.Scheduler;
import dev.varve.tree.Views;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Holds writers back when flush or compaction falls behind, so that memory and the number of runs
 * stay bounded. Writers slow down by degrees before they stop. Used under the write lock.
 */
public final class BackPressure {
  private static final int SLOW_AFTER_RUNS = 12;
  private static final int STOP_AT_RUNS = 24;

  /** Shorter sleeps overshoot, so delays are saved up. */
  private static final long MIN_PAUSE_NANOS = 1_000_000;

  private static final long MAX_PAUSE_NANOS = 100_000_000;

  /** The stalls so far, and when the current one began. One object, so that it reads as a whole. */
  private record Stalls(long pastNanos, boolean stalled, long sinceNanos) {}

  private final Views views;
  private final Scheduler scheduler;
  private final Health health;
  private final boolean compacts;
  private volatile Stalls stalls = new Stalls(0, false, 0);
  private long owedNanos;

  /** If nothing {@code compacts}, waiting for fewer runs would be waiting for ever. */
  public BackPressure(Views views, Scheduler scheduler, Health health, boolean compacts) {
    this.views = views;
    this.scheduler = scheduler;
    this.health = health;
    this.compacts = compacts;
  }

  /** The delay grows with the square of the backlog, from 1 to 121 ns a byte. */
  void pace(long bytes) {
    int excess = backlog() - SLOW_AFTER_RUNS;
    if (backlog() >= STOP_AT_RUNS) {
      stopUntil(() -> backlog() < STOP_AT_RUNS);
    } else if (excess > 0) {
      owedNanos += bytes * excess * excess;
      if (owedNanos >= MIN_PAUSE_NANOS) {
        stall(() -> scheduler.pause(Duration.ofNanos(Math.min(owedNanos, MAX_PAUSE_NANOS))));
        owedNanos = 0;
      }
    }
  }

  /** Whether another memtable may be frozen. */
  boolean hasRoom() {
    return views.current().frozen() == null;
  }

  /** Waits for room, or throws the failure or closing that means there will be none. */
  void awaitRoom() {
    if (!hasRoom()) {
      stopUntil(this::hasRoom);
    }
  }

  /** Waits until no memtable is frozen or the store has failed, even while it is closing. */
  void awaitFlush() {
    scheduler.awaitUntil(() -> views.current().frozen() == null || health.hasFailed());
  }

  private int backlog() {
    return compacts ? views.current().levels().level0Runs() : 0;
  }

  private void stopUntil(BooleanSupplier condition) {
    Duration before = stallTime();
    health.report(new Event.Stalled());
    try {
      stall(() -> health.await(condition));
    } finally {
      health.report(new Event.Resumed(stallTime().minus(before)));
    }
  }

  private void stall(Runnable wait) {
    stalls = new Stalls(stalls.pastNanos, true, scheduler.nanoTime());
    try {
      wait.run();
    } finally {
      stalls = new Stalls(stallTime().toNanos(), false, 0);
    }
  }

  public Duration stallTime() {
    Stalls now = stalls;
    return Duration.ofNanos(
        now.pastNanos + (now.stalled ? scheduler.nanoTime() - now.sinceNanos : 0));
  }
}
