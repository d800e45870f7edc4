package dev.varve.db;

import dev.varve.compaction.CompactionScheduler;
import dev.varve.compaction.DiskSpace;
import dev.varve.compaction.Flusher;
import dev.varve.compaction.TargetSizes;
import dev.varve.task.BackgroundJob;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.VersionSet;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Once a second, starts the background work that no write or read would prompt, and notices when
 * writes have paused. It knows every background job of a store, so it can also wait for them all.
 */
final class Housekeeper {
  private static final Duration TICK = Duration.ofSeconds(1);

  private final VersionSet versions;
  private final MemtableSwitcher switcher;
  private final Flusher flusher;
  private final CompactionScheduler compactions;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final boolean automatic;
  private final DeadSpaceReclaimer reclaimer;
  private final ReadTriggeredCompaction readTriggered;
  private final BackgroundJob job;
  private Runnable releaseReads = () -> {};
  private Runnable checkDisk = () -> {};
  private long sequenceAtLastTick = -1;

  Housekeeper(
      Options options,
      VersionSet versions,
      MemtableSwitcher switcher,
      Flusher flusher,
      CompactionScheduler compactions,
      DiskSpace space,
      Scheduler scheduler,
      StoreStatus status) {
    this.versions = versions;
    this.switcher = switcher;
    this.flusher = flusher;
    this.compactions = compactions;
    this.scheduler = scheduler;
    this.status = status;
    this.automatic = options.compactsByItself();
    TargetSizes sizes = options.sizes();
    this.reclaimer =
        new DeadSpaceReclaimer(versions, compactions, switcher, sizes, space, scheduler, status);
    this.readTriggered =
        new ReadTriggeredCompaction(versions, compactions, switcher, sizes, scheduler, status);
    this.job = new BackgroundJob(scheduler, Scheduler.Lane.FLUSH, status, this::keepHouse);
  }

  OpenReads.DeadStretchHandler deadStretchHandler() {
    return automatic ? readTriggered::noteSkipped : (stretch, entries) -> {};
  }

  void start(OpenReads reads, DiskFullHandler diskFull) {
    checkDisk = diskFull::checkForRoom;
    releaseReads =
        () -> {
          reads.releaseAbandoned();
          reads.releaseClosed();
        };
    scheduler.executeAfter(TICK, this::tick);
  }

  /** Does a round soon, without waiting for the next second. */
  void request() {
    job.request();
  }

  private void tick() {
    try {
      checkDisk.run();
      if (status.acceptsWork()) {
        long sequence = versions.lastSequence();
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
    releaseReads.run();
    scheduler.sampleClock();
    // One large batch, or a smaller share of memory, can leave the memtable over its limit.
    if (versions.current().active().bytes() > switcher.memtableLimit()) {
      switcher.requestFlush(versions.lastSequence());
    }
    if (automatic) {
      compactions.maybeSchedule(); // Tables expire, and snapshots close.
      reclaimer.job().request();
      readTriggered.job().request();
    }
  }

  void awaitIdle() {
    awaitIdleUnless(() -> false);
  }

  void awaitIdleUnless(BooleanSupplier giveUp) {
    BooleanSupplier done = () -> isIdle() || giveUp.getAsBoolean();
    do {
      // The reclaimer comes second, so that it samples the tree that the pause has left.
      compactions.notePause(versions.lastSequence());
      status.await(done);
      if (automatic) {
        readTriggered.job().request();
        reclaimer.job().request();
        status.await(done);
      }
    } while (automatic
        && !giveUp.getAsBoolean()
        && (!reclaimer.hasFinished() || readTriggered.hasWork()));
  }

  /** One job can wake another while they are being checked, so each is checked twice. */
  private boolean isIdle() {
    List<BooleanSupplier> kinds =
        List.of(
            readTriggered.job()::isIdle,
            reclaimer.job()::isIdle,
            flusher.job()::isIdle,
            compactions::isIdle,
            versions.obsoleteFiles().job()::isIdle);
    return Stream.concat(kinds.stream(), kinds.stream()).allMatch(BooleanSupplier::getAsBoolean);
  }

  /**
   * For a store that is closing or has failed. Work that has yet to start never will, so it is not
   * waited for.
   */
  void awaitRunningWork() {
    List<BackgroundJob> jobs =
        List.of(
            job,
            readTriggered.job(),
            reclaimer.job(),
            flusher.job(),
            versions.obsoleteFiles().job());
    scheduler.awaitUntil(
        () -> !compactions.isRunning() && jobs.stream().noneMatch(BackgroundJob::isRunning));
  }
}
