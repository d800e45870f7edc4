package dev.varve.space;

import dev.varve.base.KeySpan;
import dev.varve.compaction.CompactionPlanner;
import dev.varve.compaction.CompactionScheduler;
import dev.varve.compaction.PurgeTime;
import dev.varve.compaction.TargetSizes;
import dev.varve.policy.Worth;
import dev.varve.task.BackgroundJob;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.ReadState;
import dev.varve.version.TableFile;
import dev.varve.version.VersionSet;
import dev.varve.write.CommitQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Flushes a memtable before it is full, when it stands between compaction and dead data. Compaction
 * sees only tables, so it can do nothing about a deletion that is still in memory.
 */
final class EarlyFlusher {
  /** Under writes, a full memtable will usually have been flushed by then anyway. */
  private static final long EXPIRY_PATIENCE_MILLIS = 60_000;

  /**
   * A flush takes about as long as a scan takes to step over one entry for so many of its bytes.
   */
  private static final int MEMTABLE_BYTES_PER_SKIP = 32;

  private final VersionSet versions;
  private final CompactionScheduler compactions;
  private final CommitQueue commits;
  private final TargetSizes sizes;
  private final Scheduler scheduler;
  private final BackgroundJob job;
  private final AtomicLong wastedSkips = new AtomicLong();
  private volatile boolean wantsFlush;

  EarlyFlusher(
      VersionSet versions,
      CompactionScheduler compactions,
      CommitQueue commits,
      TargetSizes sizes,
      Scheduler scheduler,
      StoreStatus status) {
    this.versions = versions;
    this.compactions = compactions;
    this.commits = commits;
    this.sizes = sizes;
    this.scheduler = scheduler;
    this.job = new BackgroundJob(scheduler, Scheduler.Lane.FLUSH, status, this::flushIfWorthwhile);
  }

  /** It must be requested now and then, also since a flush cannot always start at once. */
  BackgroundJob job() {
    return job;
  }

  /** Whether its last run asked for a flush, which may have made more work. */
  boolean wantsFlush() {
    return wantsFlush;
  }

  /**
   * A scan has skipped this many dead entries in a row, as at the head of a queue. Never blocks.
   */
  void noteSkipped(KeySpan range, long entries) {
    if (wastedSkips.addAndGet(entries) >= sizes.memtableBytes() / MEMTABLE_BYTES_PER_SKIP
        && compactions
            .planner()
            .offer(new CompactionPlanner.Skipped(range, entries, versions.lastSequence()))) {
      wastedSkips.set(0);
      job.request();
    }
  }

  private void flushIfWorthwhile() {
    boolean isIdle = compactions.planner().writesHavePaused();
    CompactionPlanner.Skipped skipped = compactions.planner().skipped();
    long sequence = versions.lastSequence();
    ReadState state = versions.current();
    boolean hidesDeadData =
        !state.active().isEmpty() && (isMostlyDead(state, isIdle) || hidesTables(state, isIdle));
    wantsFlush = hidesDeadData || skipped != null;
    if (wantsFlush) {
      commits.requestFlush(hidesDeadData || skipped == null ? sequence : skipped.sequence());
      compactions.maybeSchedule();
    }
  }

  /** What is dead in the memtable still takes space in its log. */
  private boolean isMostlyDead(ReadState state, boolean isIdle) {
    long dead = state.active().deadBytes(scheduler.purgeTimeMillis());
    long stored = state.version().bytes() + state.active().entryBytes();
    return isIdle && dead > 0 && dead * Worth.priceOfFreeing(true, false) >= stored - dead;
  }

  /** Whether its writes make a table worth rewriting, or its operands keep one from expiring. */
  private boolean hidesTables(ReadState state, boolean isIdle) {
    PurgeTime time = PurgeTime.now(scheduler, versions);
    long expiredBy = time.nowMillis() - (isIdle ? 0 : EXPIRY_PATIENCE_MILLIS);
    long freed = 0;
    for (TableFile table : state.version().tables()) {
      TableFile.Sample sample = table.sample();
      if (sample != null && sample.flushedSequence() == state.version().flushedSequence()) {
        long dead = sample.bytes() + sample.blobBytes() + sample.bytesAfterFlush();
        boolean isWorthIt =
            dead * Worth.priceOfFreeing(isIdle, false) >= table.bytesWithBlobs() - dead;
        freed += isWorthIt ? sample.bytesAfterFlush() : 0;
      }
      if (table.properties().reclaimAt() <= expiredBy
          && table.properties().reclaimAt() > time.afterMemtables()) {
        return true;
      }
    }
    // Under writes, a little is not worth a flush every second.
    return freed > (isIdle ? 0 : sizes.memtableBytes() / 16);
  }
}
