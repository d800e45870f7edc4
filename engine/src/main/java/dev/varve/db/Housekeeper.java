package dev.varve.db;

import dev.varve.compaction.CompactionScheduler;
import dev.varve.read.OpenReads;
import dev.varve.space.BackgroundWork;
import dev.varve.space.DiskFullHandler;
import dev.varve.task.BackgroundJob;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.write.CommitQueue;
import java.time.Duration;

/**
 * Once a second, starts the background work that no write or read would prompt, and notices when
 * writes have paused.
 */
final class Housekeeper {
  private static final Duration TICK = Duration.ofSeconds(1);

  private final OpenReads reads;
  private final CommitQueue commits;
  private final CompactionScheduler compactions;
  private final BackgroundWork background;
  private final DiskFullHandler disk;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final BackgroundJob job;
  private long sequenceAtLastTick = -1;

  Housekeeper(
      OpenReads reads,
      CommitQueue commits,
      CompactionScheduler compactions,
      BackgroundWork background,
      DiskFullHandler disk,
      Scheduler scheduler,
      StoreStatus status) {
    this.reads = reads;
    this.commits = commits;
    this.compactions = compactions;
    this.background = background;
    this.disk = disk;
    this.scheduler = scheduler;
    this.status = status;
    this.job = new BackgroundJob(scheduler, Scheduler.Lane.FLUSH, status, this::keepHouse);
  }

  void start() {
    scheduler.executeAfter(TICK, this::tick);
  }

  /** It can be asked for a round before the next second. */
  BackgroundJob job() {
    return job;
  }

  private void tick() {
    try {
      disk.checkForRoom();
      if (status.acceptsWork()) {
        long sequence = reads.versions.lastSequence();
        if (sequence == sequenceAtLastTick) {
          compactions.notePause(sequence);
        }
        sequenceAtLastTick = sequence;
        job.request();
      }
      if (!status.isClosing()) {
        scheduler.executeAfter(TICK, this::tick);
      }
    } catch (RuntimeException | Error e) {
      status.fail(e);
    }
  }

  private void keepHouse() {
    reads.releaseAbandoned();
    reads.releaseClosed();
    scheduler.sampleClock();
    // One large batch, or a smaller share of memory, can leave the memtable over its limit.
    if (reads.versions.current().active().bytes() > commits.memtableLimit()) {
      commits.requestFlush(reads.versions.lastSequence());
    }
    background.lookForWork();
  }
}
