package dev.varve.compaction;

import dev.varve.api.CompactionReason;
import dev.varve.api.Event;
import dev.varve.base.KeySpan;
import dev.varve.disk.Disk;
import dev.varve.task.Events;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.util.Log;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs compactions on background threads, as many side by side as have nothing in common.
 *
 * <p>Each task takes one subcompaction: the next of a running compaction, or else the first of a
 * newly picked one. Whoever finishes a compaction's last commits it. So no task ever waits for
 * another. The monitor guards the bookkeeping, and is never held during I/O.
 */
public final class CompactionScheduler {
  /** A compaction that has been picked and not yet ended. Its inputs are reserved. */
  private static final class Running {
    final CompactionJob job;
    final @Nullable RangeCompaction stepOf;
    final List<KeySpan> subcompactions;
    final long startNanos;

    Runnable unpin = () -> {};
    int started;
    int active;
    int finished;

    Running(
        CompactionJob job,
        @Nullable RangeCompaction stepOf,
        List<KeySpan> subcompactions,
        long startNanos) {
      this.job = job;
      this.stepOf = stepOf;
      this.subcompactions = subcompactions;
      this.startNanos = startNanos;
    }
  }

  private final VersionSet versions;
  private final OutputWriter writer;
  private final TargetSizes sizes;
  private final Room space;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final boolean automatic;
  private final CompactionStats stats = new CompactionStats();
  private final Runnable task = this::runTask;

  private final List<Running> running = new ArrayList<>();
  private final List<RangeCompaction> ranges = new ArrayList<>();
  private boolean taskQueued;
  private int tasksRunning;

  /** Whether there may be work that no task has looked for yet. */
  private boolean lookAgain;

  private boolean rangeWentLast;

  /** Counts the starts and the ends of compactions. */
  private volatile int changes;

  private volatile boolean outOfRoom;
  private volatile CompactionReason lastReason = CompactionReason.MANUAL;

  /** The store counts as idle for as long as this is its last sequence number. */
  private volatile long idleAt = -1;

  /** Unless it is {@code automatic}, it runs only the range compactions that are added. */
  public CompactionScheduler(
      VersionSet versions,
      OutputWriter writer,
      TargetSizes sizes,
      Room space,
      Scheduler scheduler,
      StoreStatus status,
      boolean automatic) {
    this.versions = versions;
    this.writer = writer;
    this.sizes = sizes;
    this.space = space;
    this.scheduler = scheduler;
    this.status = status;
    this.automatic = automatic;
  }

  /** Starts a task that looks for work, if a thread may be used. Never blocks and never throws. */
  public synchronized void maybeSchedule() {
    lookAgain = true;
    try {
      if (!taskQueued
          && (automatic || !ranges.isEmpty())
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
    return writesHavePaused() || writersHeldBack
        ? scheduler.maxCompactionThreads()
        : scheduler.compactionThreadsBesideWriters();
  }

  public synchronized void add(RangeCompaction range) {
    ranges.add(range);
    maybeSchedule();
  }

  /**
   * Allows the work that is worth doing only while nobody writes, until a write passes this number.
   */
  public void notePause(long sequence) {
    idleAt = sequence;
    maybeSchedule();
  }

  public boolean isAutomatic() {
    return automatic;
  }

  public boolean writesHavePaused() {
    return idleAt == versions.lastSequence();
  }

  private void runTask() {
    synchronized (this) {
      taskQueued = false;
      tasksRunning++;
    }
    try {
      runSubcompaction();
    } catch (RuntimeException | Error e) {
      status.fail(e);
    }
    synchronized (this) {
      tasksRunning--;
      if (lookAgain) {
        maybeSchedule();
      }
    }
    scheduler.signal();
  }

  private void runSubcompaction() {
    Running compaction;
    KeySpan span;
    int changesBefore = changes;
    long roomBytes = status.acceptsWork() ? space.availableBytes() : 0;
    synchronized (this) {
      lookAgain = changes != changesBefore; // Then the room is out of date.
      compaction = status.acceptsWork() && !lookAgain ? unfinishedOrNew(roomBytes) : null;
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
      if (!status.hasFailed()) {
        space.noteFailure(e, compaction.job.bytesNeeded);
      }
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
    try {
      if (commit) {
        Compaction plan = compaction.job.plan;
        lastReason = plan.reason();
        List<TableFile> outputs = compaction.job.commit(versions);
        long written = outputs.stream().mapToLong(TableFile::bytesWritten).sum();
        stats.add(plan.reason(), written);
        if (compaction.stepOf != null) {
          compaction.stepOf.addBytesWritten(written);
        }
        List<String> inputs = TableFile.namesOf(plan.tables());
        Event event =
            new Events.Compacted(
                inputs.size(),
                TableFile.totalBytes(plan.tables()),
                written,
                Duration.ofNanos(scheduler.nanoTime() - compaction.startNanos),
                inputs,
                plan.trivialMove() ? inputs : TableFile.namesOf(outputs),
                plan.outputLevel(),
                plan.reason());
        Log.debug(() -> status.directory() + ": " + event);
        status.report(event);
      }
    } catch (RuntimeException | Error e) {
      status.fail(e); // Before its inputs are free, or they could be picked again.
    } finally {
      compaction.unpin.run();
      synchronized (this) {
        running.remove(compaction);
        space.reserve(-compaction.job.bytesNeeded);
        changes = changes + 1;
        lookAgain = true;
      }
    }
    compaction.job.discardOutputs();
  }

  private @Nullable Running unfinishedOrNew(long roomBytes) {
    for (Running compaction : running) {
      // Large values are merged one at a time.
      if (compaction.started < compaction.subcompactions.size()
          && (compaction.active == 0 || !compaction.job.plan.hasLargeValues(sizes))) {
        return compaction;
      }
    }
    VersionSet.Pin pin = versions.pin();
    Running picked = null;
    try {
      CompactionPicker picker = newPicker(pin.version(), roomBytes);
      picked = pick(picker);
      outOfRoom = running.isEmpty() && picker.lackedRoom();
      return picked;
    } finally {
      if (picked == null) {
        pin.close();
      } else {
        picked.unpin = pin.filesOnly();
      }
    }
  }

  /**
   * Range compactions and those that keep up with writes take turns, so that neither starves the
   * other.
   */
  private @Nullable Running pick(CompactionPicker picker) {
    Optional<Compaction> byScore =
        automatic && rangeWentLast ? picker.pickByScore() : Optional.empty();
    if (byScore.isPresent()) {
      return start(byScore.get(), null, picker);
    }
    for (RangeCompaction range : List.copyOf(ranges)) {
      if (running.stream().noneMatch(compaction -> range.equals(compaction.stepOf))) {
        Optional<Compaction> step = range.nextStep(picker, sizes, versions);
        if (step.isPresent()) {
          return start(step.get(), range, picker);
        } else if (range.isDone()) {
          ranges.remove(range);
        }
      }
    }
    return pickAutomatic(picker).map(plan -> start(plan, null, picker)).orElse(null);
  }

  private Optional<Compaction> pickAutomatic(CompactionPicker picker) {
    return automatic
        ? picker.pick(
            PurgeTime.now(scheduler, versions), versions.snapshots().oldest(), writesHavePaused())
        : Optional.empty();
  }

  private CompactionPicker newPicker(Version version, long roomBytes) {
    return new CompactionPicker(
        version,
        sizes,
        running.stream().map(compaction -> compaction.job.plan).toList(),
        roomBytes);
  }

  private Running start(
      Compaction plan, @Nullable RangeCompaction stepOf, CompactionPicker picker) {
    CompactionJob job =
        new CompactionJob(
            plan,
            picker.version(),
            versions.snapshots().sequences(),
            PurgeTime.now(scheduler, versions).forCompaction(plan),
            picker.roomBytes(),
            sizes,
            writer,
            status);
    boolean alone = plan.trivialMove() || plan.hasLargeValues(sizes);
    Running compaction =
        new Running(
            job,
            stepOf,
            plan.split(alone ? 1 : scheduler.maxCompactionThreads()),
            scheduler.nanoTime());
    running.add(compaction);
    space.reserve(compaction.job.bytesNeeded);
    changes = changes + 1;
    rangeWentLast = stepOf != null;
    return compaction;
  }

  /** The tables that the next automatic compaction would take. */
  public synchronized List<TableFile> preview() {
    return pickAutomatic(newPicker(versions.current().version(), Disk.UNLIMITED))
        .map(Compaction::tables)
        .orElse(List.of());
  }

  /**
   * The reason of the compaction that is being committed, or was last. It means little if several
   * run at once.
   */
  public CompactionReason lastReason() {
    return lastReason;
  }

  /** The work of the running compactions counts too. */
  public long backlogBytes() {
    return new CompactionPicker(versions.current().version(), sizes, List.of(), Disk.UNLIMITED)
        .backlogBytes();
  }

  /** Whether nothing runs although there is work, because none of that would fit on the disk. */
  public boolean isOutOfRoom() {
    return outOfRoom;
  }

  public synchronized boolean isIdle() {
    return !taskQueued && tasksRunning == 0;
  }

  /** False also while a task only waits for a thread. */
  public synchronized boolean isRunning() {
    return tasksRunning > 0;
  }

  /** Gives up the compactions that a failure or closing has left between two subcompactions. */
  public void abandonAll() {
    for (Running compaction : List.copyOf(running)) {
      end(compaction, false);
    }
  }

  /** After a failure, since a range compaction cannot repeat a step that it has lost. */
  public synchronized void abandonRanges() {
    ranges.forEach(range -> range.cutShort(0));
    ranges.clear();
  }

  public CompactionStats stats() {
    return stats;
  }
}
