package dev.varve.space;

import dev.varve.base.KeySpan;
import dev.varve.compaction.CompactionScheduler;
import dev.varve.compaction.RangeCompaction;
import dev.varve.compaction.TargetSizes;
import dev.varve.task.BackgroundJob;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.VersionSet;
import dev.varve.write.CommitQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Clears away the dead entries that scans keep stepping over, as at the head of a queue.
 *
 * <p>It waits until scans have wasted about as much time as the last clearing took. That bounds
 * both the dead entries in a scan's way and the share of time that goes into clearing them.
 */
final class ReadTriggeredCompaction {
  /** Merging this many bytes takes about as long as skipping one entry in a scan. */
  private static final int BYTES_MERGED_PER_SKIP = 8;

  private final VersionSet versions;
  private final CompactionScheduler compactions;
  private final CommitQueue commits;
  private final long patience;
  private final BackgroundJob job;

  private final AtomicLong wastedSkips = new AtomicLong();
  private final AtomicReference<@Nullable KeySpan> wanted = new AtomicReference<>();
  private @Nullable RangeCompaction running;

  ReadTriggeredCompaction(
      VersionSet versions,
      CompactionScheduler compactions,
      CommitQueue commits,
      TargetSizes sizes,
      Scheduler scheduler,
      StoreStatus status) {
    this.versions = versions;
    this.compactions = compactions;
    this.commits = commits;
    this.patience = sizes.memtableBytes() / 32;
    this.job = new BackgroundJob(scheduler, Scheduler.Lane.FLUSH, status, this::advance);
  }

  /** Notes that a scan has skipped this many dead entries in a row. It never blocks. */
  void noteSkipped(KeySpan range, long entries) {
    if (wastedSkips.addAndGet(entries) >= patience && wanted.compareAndSet(null, range)) {
      job.request();
    }
  }

  /**
   * It must be requested now and then while there is work, in case a flush could not start at once.
   */
  BackgroundJob job() {
    return job;
  }

  boolean hasWork() {
    return wanted.get() != null;
  }

  private void advance() {
    if (running != null && running.isDone()) {
      wastedSkips.set(-running.bytesWritten() / BYTES_MERGED_PER_SKIP);
      running = null;
      wanted.set(null);
    }
    KeySpan range = wanted.get();
    if (range != null && running == null) {
      running = RangeCompaction.ofSkippedRange(range, versions.lastSequence(), job::request);
      compactions.add(running);
    }
    if (running != null) {
      commits.requestFlush(running.sequence());
    }
  }
}
