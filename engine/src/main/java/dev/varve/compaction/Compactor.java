package dev.varve.compaction;

import dev.varve.task.Health;
import dev.varve.task.Job;
import dev.varve.task.Lane;
import dev.varve.task.Scheduler;
import dev.varve.tree.TableFile;
import dev.varve.tree.Timeline;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Decides when to compact, and runs one compaction at a time as a background job. */
public final class Compactor {
  private final Merger merger;
  private final Timeline timeline;
  private final DeadStretches deadStretches;
  private final Reclaimer reclaimer;
  private final Scheduler scheduler;
  private final Health health;
  private final boolean automatic;
  private final Job job;
  private final AtomicLong fullRequested = new AtomicLong();
  private volatile long fullDone;

  /** The store counts as idle for as long as this is its sequence number. */
  private volatile long idleAt = -1;

  public Compactor(
      Merger merger,
      Timeline timeline,
      DeadStretches deadStretches,
      Shape shape,
      Scheduler scheduler,
      Health health,
      boolean automatic) {
    this.merger = merger;
    this.timeline = timeline;
    this.deadStretches = deadStretches;
    this.reclaimer = new Reclaimer(shape);
    this.scheduler = scheduler;
    this.health = health;
    this.automatic = automatic;
    this.job = new Job(scheduler, Lane.LONG, health, this::compactOnce);
  }

  /** Looks again. Each compaction changes the view and so wakes the next. */
  public void wake() {
    if (automatic) {
      job.request();
    }
  }

  /** Allows the work that is worth doing only while nobody writes. */
  void noteIdle(long sequence) {
    idleAt = sequence;
    merger.allowHelp(true);
    wake();
  }

  /** Merges all tables into one run, and waits for that. */
  public void compactAll() {
    long ticket = fullRequested.incrementAndGet();
    job.request();
    health.await(() -> fullDone >= ticket);
  }

  private void compactOnce() {
    health.checkOpen();
    long ticket = fullRequested.get();
    boolean idle = idleAt == timeline.visible();
    merger.allowHelp(idle);
    Picker picker = merger.picker();
    if (ticket > fullDone) {
      picker.everything().ifPresent(merger::run);
      fullDone = ticket;
      wake();
    } else if (automatic && !deadStretches.clear()) {
      choose(picker, idle).ifPresent(merger::run);
    }
  }

  /** The tables that the next compaction would take. No compaction may be running. */
  public List<TableFile> preview() {
    return choose(merger.picker(), idleAt == timeline.visible())
        .map(Compaction::tables)
        .orElse(List.of());
  }

  private Optional<Compaction> choose(Picker picker, boolean idle) {
    return picker
        .overdue()
        .or(() -> reclaimer.pick(picker, timeline.oldestReadable(), scheduler.currentTimeMillis()))
        .or(() -> picker.purge(timeline.oldestReadable()))
        .or(() -> idle || picker.isCloggedWithTombstones() ? picker.whenIdle() : Optional.empty());
  }

  public boolean isIdle() {
    return job.isIdle();
  }

  public boolean isRunning() {
    return job.isRunning();
  }
}
