package dev.varve.space;

import dev.varve.compaction.CompactionScheduler;
import dev.varve.compaction.Flusher;
import dev.varve.compaction.TargetSizes;
import dev.varve.read.OpenReads;
import dev.varve.task.BackgroundJob;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.VersionSet;
import dev.varve.write.CommitQueue;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Knows every background job of a store, so it can prompt them all and wait for them all. */
public final class BackgroundWork {
  private final VersionSet versions;
  private final Flusher flusher;
  private final CompactionScheduler compactions;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final boolean automatic;
  private final DeadSpaceReclaimer reclaimer;
  private final ReadTriggeredCompaction readTriggered;

  public BackgroundWork(
      VersionSet versions,
      CommitQueue commits,
      Flusher flusher,
      CompactionScheduler compactions,
      TargetSizes sizes,
      DiskSpace space,
      Scheduler scheduler,
      StoreStatus status) {
    this.versions = versions;
    this.flusher = flusher;
    this.compactions = compactions;
    this.scheduler = scheduler;
    this.status = status;
    this.automatic = compactions.isAutomatic();
    this.reclaimer =
        new DeadSpaceReclaimer(versions, compactions, commits, sizes, space, scheduler, status);
    this.readTriggered =
        new ReadTriggeredCompaction(versions, compactions, commits, sizes, scheduler, status);
  }

  public OpenReads.DeadStretchHandler deadStretchHandler() {
    return automatic ? readTriggered::noteSkipped : (stretch, entries) -> {};
  }

  /** Tables expire and snapshots close with no write to prompt a compaction. */
  public void lookForWork() {
    if (automatic) {
      compactions.maybeSchedule();
      reclaimer.job().request();
      readTriggered.job().request();
    }
  }

  public void awaitIdleUnless(BooleanSupplier giveUp) {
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

  /** For a store that is closing or has failed. Work that has yet to start then never will. */
  public void awaitRunningWork() {
    List<BackgroundJob> jobs =
        List.of(
            readTriggered.job(), reclaimer.job(), flusher.job(), versions.obsoleteFiles().job());
    scheduler.awaitUntil(
        () -> !compactions.isRunning() && jobs.stream().noneMatch(BackgroundJob::isRunning));
  }
}
