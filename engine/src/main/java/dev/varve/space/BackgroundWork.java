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
import org.jspecify.annotations.Nullable;

/** Knows every background job of a store, so it can prompt them all and wait for them all. */
public final class BackgroundWork {
  private final VersionSet versions;
  private final Flusher flusher;
  private final CompactionScheduler compactions;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final boolean automatic;
  private final EarlyFlusher earlyFlusher;

  public BackgroundWork(
      VersionSet versions,
      CommitQueue commits,
      Flusher flusher,
      CompactionScheduler compactions,
      TargetSizes sizes,
      Scheduler scheduler,
      StoreStatus status) {
    this.versions = versions;
    this.flusher = flusher;
    this.compactions = compactions;
    this.scheduler = scheduler;
    this.status = status;
    this.automatic = compactions.isAutomatic();
    this.earlyFlusher = new EarlyFlusher(versions, compactions, commits, sizes, scheduler, status);
  }

  public OpenReads.@Nullable DeadStretchHandler deadStretchHandler() {
    return automatic ? earlyFlusher::noteSkipped : null;
  }

  /** Tables expire and snapshots close with no write to prompt a compaction. */
  public void lookForWork() {
    if (automatic) {
      compactions.maybeSchedule();
      earlyFlusher.job().request();
    }
  }

  public void awaitIdleUnless(BooleanSupplier giveUp) {
    BooleanSupplier done = () -> isIdle() || giveUp.getAsBoolean();
    do {
      // The early flush comes second, since it goes by the samples that compaction takes.
      compactions.notePause(versions.lastSequence());
      status.await(done);
      if (automatic) {
        earlyFlusher.job().request();
        status.await(done);
      }
    } while (automatic && !giveUp.getAsBoolean() && earlyFlusher.wantsFlush());
  }

  /** One job can wake another while they are being checked, so each is checked twice. */
  private boolean isIdle() {
    List<BooleanSupplier> kinds =
        List.of(
            earlyFlusher.job()::isIdle,
            flusher.job()::isIdle,
            compactions::isIdle,
            versions.obsoleteFiles().job()::isIdle);
    return Stream.concat(kinds.stream(), kinds.stream()).allMatch(BooleanSupplier::getAsBoolean);
  }

  /** For a store that is closing or has failed. Work that has yet to start then never will. */
  public void awaitRunningWork() {
    List<BackgroundJob> jobs =
        List.of(earlyFlusher.job(), flusher.job(), versions.obsoleteFiles().job());
    scheduler.awaitUntil(
        () -> !compactions.isRunning() && jobs.stream().noneMatch(BackgroundJob::isRunning));
  }
}
