package dev.varve.compaction;

import dev.varve.api.CompactionReason;
import dev.varve.api.Event;
import dev.varve.base.KeySpan;
import dev.varve.task.Events;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.util.Log;
import dev.varve.version.TableFile;
import dev.varve.version.VersionSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Runs compactions on background threads, as many side by side as have nothing in common.
 *
 * <p>Each task takes one subcompaction: the first of a newly picked compaction, or the next of a
 * running one. Whoever finishes a compaction's last commits it. So no task ever waits for another.
 * The monitor guards the bookkeeping, and is never held during I/O.
 */
public final class CompactionScheduler {
  /** A compaction that has been picked and not yet ended. Its inputs are reserved. */
  private static final class Running {
    final CompactionJob job;
    final VersionSet.Pin pin;
    final CompactionPlanner.Choice choice;
    final List<KeySpan> subcompactions;
    final long startNanos;
    int started;
    int active;
    int finished;

    Running(
        CompactionJob job,
        VersionSet.Pin pin,
        CompactionPlanner.Choice choice,
        List<KeySpan> subcompactions,
        long startNanos) {
      this.job = job;
      this.pin = pin;
      this.choice = choice;
      this.subcompactions = subcompactions;
      this.startNanos = startNanos;
    }

    /** Large values are merged one at a time. */
    boolean hasWorkToStart() {
      return started < subcompactions.size()
          && (active == 0 || !job.compaction.plan().hasLargeValues());
    }
  }

  private final VersionSet versions;
  private final OutputWriter writer;
  private final TargetSizes sizes;
  private final Room room;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final boolean automatic;
  private final CompactionPlanner planner;
  private final ShadowSampler sampler;
  private final AtomicBoolean sampling = new AtomicBoolean();
  private final CompactionStats stats = new CompactionStats();
  private final Runnable task = this::runTask;

  private final List<Running> running = new ArrayList<>();

  private boolean taskQueued;
  private int tasksRunning;

  /** Whether there may be work that no task has looked for yet. */
  private boolean lookAgain;

  /** Counts the starts and the ends of compactions. */
  private final AtomicInteger changes = new AtomicInteger();

  private volatile CompactionReason lastReason = CompactionReason.MANUAL;

  /** Unless it is {@code automatic}, it runs only the manual compactions that are added. */
  public CompactionScheduler(
      VersionSet versions,
      OutputWriter writer,
      Room room,
      Scheduler scheduler,
      StoreStatus status,
      boolean automatic) {
    this.versions = versions;
    this.writer = writer;
    this.sizes = writer.sizes();
    this.room = room;
    this.scheduler = scheduler;
    this.status = status;
    this.automatic = automatic;
    this.planner = new CompactionPlanner(versions, writer, scheduler, status, automatic);
    this.sampler = new ShadowSampler(versions);
  }

  /** Starts a task that looks for work, if a thread may be used. Never blocks and never throws. */
  public synchronized void maybeSchedule() {
    lookAgain = true;
    try {
      if (!taskQueued
          && (automatic || !planner.manuals.isEmpty())
          && status.acceptsWork()
          && tasksRunning < allowedTasks()) {
        scheduler.execute(Scheduler.Lane.COMPACTION, task);
        taskQueued = true;
      }
    } catch (RuntimeException | Error e) {
      status.fail(e);
    }
  }

  /** Every compaction thread is used while writers are idle or being held back. */
  private int allowedTasks() {
    boolean writersHeldBack =
        versions.current().version().level0Runs() > TargetSizes.LEVEL0_SLOWDOWN;
    return planner.writesHavePaused() || writersHeldBack
        ? scheduler.maxCompactionThreads()
        : scheduler.compactionThreadsBesideWriters();
  }

  public synchronized void add(ManualCompaction manual) {
    planner.manuals.add(manual);
    maybeSchedule();
  }

  /**
   * Allows the work that is worth doing only while nobody writes, until a write passes this number.
   */
  public void notePause(long sequence) {
    planner.idleAt = sequence;
    maybeSchedule();
  }

  public boolean isAutomatic() {
    return automatic;
  }

  public CompactionPlanner planner() {
    return planner;
  }

  private void runTask() {
    synchronized (this) {
      taskQueued = false;
      tasksRunning++;
    }
    boolean moreToSample = false;
    try {
      moreToSample = sample();
      runSubcompaction();
    } catch (RuntimeException | Error e) {
      status.fail(e);
    }
    synchronized (this) {
      tasksRunning--;
      if (lookAgain || moreToSample) {
        maybeSchedule();
      }
    }
    scheduler.signal();
  }

  /** Returns whether to sample on at once. Under writes the next flush is soon enough. */
  private boolean sample() {
    if (!automatic || !status.acceptsWork() || !sampling.compareAndSet(false, true)) {
      return false;
    }
    try {
      boolean isIdle = planner.writesHavePaused();
      int changesBefore = changes.get();
      // A task that came meanwhile has not sampled what had changed.
      return (sampler.runPass(isIdle) || changes.get() != changesBefore || !isIdle)
          && planner.writesHavePaused();
    } finally {
      sampling.set(false);
    }
  }

  private void runSubcompaction() {
    Running compaction;
    KeySpan span;
    int changesBefore = changes.get();
    long roomBytes = status.acceptsWork() ? room.availableBytes() : 0;
    synchronized (this) {
      lookAgain = changes.get() != changesBefore; // Then the room is out of date.
      compaction = status.acceptsWork() && !lookAgain ? newOrUnfinished(roomBytes) : null;
      if (compaction == null) {
        return;
      }
      span = compaction.subcompactions.get(compaction.started++);
      compaction.active++;
      maybeSchedule(); // There may be work for another thread too.
    }
    boolean succeeded = false;
    try {
      compaction.job.runSubcompaction(span);
      succeeded = true;
    } catch (RuntimeException | Error e) {
      status.fail(e);
    }
    boolean complete;
    boolean ended;
    synchronized (this) {
      compaction.active--;
      compaction.finished += succeeded ? 1 : 0;
      complete = compaction.finished == compaction.subcompactions.size();
      ended = complete || (compaction.active == 0 && !status.acceptsWork());
      lookAgain = true;
    }
    if (ended) {
      end(compaction, complete);
    }
  }

  private void end(Running compaction, boolean commit) {
    List<TableFile> outputs = null;
    try {
      outputs = commit ? commit(compaction) : null;
    } catch (RuntimeException | Error e) {
      status.fail(e); // Before its inputs are free, or they could be picked again.
    } finally {
      compaction.pin.close();
      synchronized (this) {
        ManualCompaction manual = compaction.choice.stepOf();
        if (manual != null && outputs != null) {
          manual.stepDone(outputs);
        }
        running.remove(compaction);
        room.reserve(-compaction.job.compaction.bytesNeeded());
        changes.incrementAndGet();
        lookAgain = true;
      }
    }
    compaction.job.discardOutputs();
  }

  private List<TableFile> commit(Running ended) {
    Compaction compaction = ended.job.compaction;
    lastReason = compaction.plan().reason();
    List<TableFile> outputs = ended.job.commit(versions);
    long written = outputs.stream().mapToLong(TableFile::bytesWritten).sum();
    stats.add(compaction.plan().reason(), written);
    List<String> inputs = TableFile.namesOf(compaction.tables());
    Event event =
        new Events.Compacted(
            inputs.size(),
            TableFile.totalBytes(compaction.tables()),
            written,
            Duration.ofNanos(scheduler.nanoTime() - ended.startNanos),
            inputs,
            compaction.isMove() ? inputs : TableFile.namesOf(outputs),
            compaction.outputLevel(),
            compaction.plan().reason(),
            compaction.plan().gainBytes());
    Log.debug(() -> status.directory() + ": " + event);
    status.report(event);
    return outputs;
  }

  /** A long merge lets far smaller ones go first, or new runs would pile up until it has ended. */
  private @Nullable Running newOrUnfinished(long roomBytes) {
    Running unfinished =
        running.stream()
            .filter(Running::hasWorkToStart)
            .min(Comparator.comparingLong(each -> each.job.compaction.plan().bytes()))
            .orElse(null);
    long limit = unfinished == null ? Long.MAX_VALUE : unfinished.job.compaction.plan().bytes() / 4;
    if (limit < sizes.stepBytes()) {
      return unfinished;
    }
    VersionSet.Pin pin = versions.pinTables();
    Running picked = null;
    try {
      picked =
          planner
              .choose(
                  pin.version(),
                  roomBytes,
                  runningChoices(),
                  unfinished == null ? OptionalLong.empty() : OptionalLong.of(limit))
              .map(choice -> start(choice, pin))
              .orElse(null);
      return picked != null ? picked : unfinished;
    } finally {
      if (picked == null) {
        pin.close();
      }
    }
  }

  synchronized List<CompactionPlanner.Choice> runningChoices() {
    return running.stream().map(each -> each.choice).toList();
  }

  private Running start(CompactionPlanner.Choice choice, VersionSet.Pin pin) {
    Compaction compaction = choice.compaction();
    long nowMillis = PurgeTime.now(scheduler, versions).forCompaction(compaction);
    CompactionJob job =
        new CompactionJob(
            compaction, pin.version(), versions.snapshots().sequences(), nowMillis, writer, status);
    int threads = compaction.plan().hasLargeValues() ? 1 : scheduler.maxCompactionThreads();
    int parts = (int) Math.max(threads, compaction.plan().bytes() / sizes.stepBytes());
    Running started = new Running(job, pin, choice, compaction.split(parts), scheduler.nanoTime());
    running.add(started);
    room.reserve(compaction.bytesNeeded());
    changes.incrementAndGet();

    return started;
  }

  /** The tables that the next automatic compaction would take. */
  public List<TableFile> preview() {
    sample();
    synchronized (this) {
      return planner.preview(runningChoices());
    }
  }

  /**
   * The reason of the compaction that is being committed, or was last. Of use if one runs at a
   * time.
   */
  public CompactionReason lastReason() {
    return lastReason;
  }

  public synchronized boolean isIdle() {
    return !taskQueued && tasksRunning == 0;
  }

  /** False also while a task only waits for a thread. */
  public synchronized boolean isRunning() {
    return tasksRunning > 0;
  }

  /** Gives up the compactions that a failure or closing has left unfinished, manual ones too. */
  public void abandonAll() {
    for (Running compaction : List.copyOf(running)) {
      end(compaction, false);
    }
    synchronized (this) {
      planner.manuals.forEach(ManualCompaction::cutShort);
      planner.manuals.clear();
    }
  }

  public CompactionStats stats() {
    return stats;
  }
}
