package dev.varve.compaction;

import dev.varve.api.CompactionReason;
import dev.varve.api.Event;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.disk.Disk;
import dev.varve.policy.CompactionPicker;
import dev.varve.policy.Slices;
import dev.varve.policy.TableStats;
import dev.varve.policy.TreeStats;
import dev.varve.task.Events;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.util.Log;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs compactions on background threads, as many side by side as have nothing in common.
 *
 * <p>Each task takes one subcompaction: the first of a newly picked compaction, or the next of a
 * running one. Whoever finishes a compaction's last commits it. So no task ever waits for another.
 * The monitor guards the bookkeeping, and is never held during I/O.
 */
public final class CompactionScheduler {
  /** A stretch of dead entries that scans keep stepping over, as of a sequence number. */
  public record Skipped(KeySpan range, long entries, long sequence) {}

  /** A compaction that has been picked and not yet ended. Its inputs are reserved. */
  private static final class Running {
    final CompactionJob job;
    final Runnable unpin;
    final @Nullable ManualCompaction stepOf;
    final List<KeySpan> subcompactions;
    final long startNanos;
    int started;
    int active;
    int finished;

    Running(
        CompactionJob job,
        VersionSet.Pin pin,
        @Nullable ManualCompaction stepOf,
        List<KeySpan> subcompactions,
        long startNanos) {
      this.job = job;
      this.unpin = pin.filesOnly();
      this.stepOf = stepOf;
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
  private final ShadowSampler sampler;
  private final AtomicBoolean sampling = new AtomicBoolean();
  private final CompactionStats stats = new CompactionStats();
  private final Runnable task = this::runTask;

  private final List<Running> running = new ArrayList<>();
  private final List<ManualCompaction> manuals = new ArrayList<>();
  private final AtomicReference<@Nullable Skipped> skipped = new AtomicReference<>();
  private boolean taskQueued;
  private int tasksRunning;

  /** Whether there may be work that no task has looked for yet. */
  private boolean lookAgain;

  private boolean manualWentLast;

  /** Counts the starts and the ends of compactions. */
  private final AtomicInteger changes = new AtomicInteger();

  private volatile long lastRoomBytes = Disk.UNLIMITED;
  private volatile boolean outOfRoom;
  private volatile CompactionReason lastReason = CompactionReason.MANUAL;

  /** The store counts as idle for as long as this is its last sequence number. */
  private volatile long idleAt = -1;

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
    this.sampler = new ShadowSampler(versions);
  }

  /** Starts a task that looks for work, if a thread may be used. Never blocks and never throws. */
  public synchronized void maybeSchedule() {
    lookAgain = true;
    try {
      if (!taskQueued
          && (automatic || !manuals.isEmpty())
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

  public synchronized void add(ManualCompaction manual) {
    manuals.add(manual);
    maybeSchedule();
  }

  /** Has the stretch looked at once its writes are flushed. False if another is still waiting. */
  public boolean offer(Skipped stretch) {
    return skipped.compareAndSet(null, stretch);
  }

  public @Nullable Skipped skipped() {
    return skipped.get();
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
      boolean isIdle = writesHavePaused();
      int changesBefore = changes.get();
      // A task that came meanwhile has not sampled what had changed.
      return (sampler.runPass(isIdle) || changes.get() != changesBefore || !isIdle)
          && writesHavePaused();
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
      compaction.unpin.run();
      synchronized (this) {
        if (compaction.stepOf != null && outputs != null) {
          compaction.stepOf.stepDone(outputs);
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
    lastRoomBytes = running.isEmpty() ? roomBytes : lastRoomBytes;
    VersionSet.Pin pin = versions.pin();
    Running picked = null;
    try {
      CompactionPicker picker = newPicker(pin.version(), roomBytes);
      picked =
          unfinished == null
              ? pick(picker, pin)
              : pickAutomatic(picker, pin.version())
                  .filter(next -> next.bytesNeeded() <= limit)
                  .map(next -> start(next, null, pin))
                  .orElse(null);
      outOfRoom = running.isEmpty() && picker.lackedRoom();
      return picked != null ? picked : unfinished;
    } finally {
      if (picked == null) {
        pin.close();
      }
    }
  }

  /** Manual and automatic compactions take turns, so that neither starves the other. */
  private @Nullable Running pick(CompactionPicker picker, VersionSet.Pin pin) {
    Optional<Compaction> automaticTurn =
        manualWentLast && isLevel0Crowded()
            ? pickAutomatic(picker, pin.version())
            : Optional.empty();
    if (automaticTurn.isPresent()) {
      return start(automaticTurn.get(), null, pin);
    }
    for (ManualCompaction manual : List.copyOf(manuals)) {
      if (running.stream().noneMatch(compaction -> manual.equals(compaction.stepOf))) {
        Optional<Compaction> step =
            manual.nextStep(picker, pin.version(), writer, !running.isEmpty());
        if (step.isPresent() && picker.canStart(step.get().plan())) {
          return start(step.get(), manual, pin);
        }
        step.ifPresent(waiting -> picker.reserve(waiting.plan()));
        manuals.removeIf(ManualCompaction::isDone);
      }
    }
    boolean yields = !manuals.isEmpty() && !isLevel0Crowded();
    return yields
        ? null
        : pickForSkipped(picker, pin.version())
            .or(() -> pickAutomatic(picker, pin.version()))
            .map(next -> start(next, null, pin))
            .orElse(null);
  }

  /** Until then, a manual compaction would only write the output of an automatic one again. */
  private boolean isLevel0Crowded() {
    return versions.current().version().level0Runs() >= TargetSizes.LEVEL0_SLOWDOWN / 2;
  }

  /** Blob garbage comes first. Only other compactions make more, so it cannot starve them. */
  private Optional<Compaction> pickAutomatic(CompactionPicker picker, Version version) {
    return automatic
        ? BlobGarbage.pick(picker, version, sizes)
            .or(() -> picker.pick().map(plan -> Compaction.of(plan, version, sizes)))
        : Optional.empty();
  }

  private Optional<Compaction> pickForSkipped(CompactionPicker picker, Version version) {
    Skipped stretch = skipped.get();
    if (stretch == null || version.flushedSequence() < stretch.sequence) {
      return Optional.empty();
    }
    List<TableFile> tables =
        version.runs().stream().flatMap(run -> run.overlapping(stretch.range).stream()).toList();
    long entryBytes =
        TableFile.totalBytes(tables)
            / Math.max(1, tables.stream().mapToLong(table -> table.properties().entries()).sum());
    Optional<CompactionPicker.Step> step =
        picker.pickForSkipped(stretch.range, stretch.entries * entryBytes);
    if (step.isPresent() && !picker.canStart(step.get().plan())) {
      picker.reserve(step.get().plan());
      return Optional.empty();
    } else if (step.isEmpty() || step.get().isLast()) {
      skipped.set(null);
    }
    // The stretch will grow into the next table, so the smaller that is, the less it costs to
    // clear.
    return step.map(
        next ->
            Compaction.of(next.plan(), version, sizes)
                .withTablesOf(Math.max(sizes.memtableBytes() / 64, next.plan().bytes() / 8)));
  }

  private CompactionPicker newPicker(Version version, long roomBytes) {
    return new CompactionPicker(
        describe(version, roomBytes),
        running.stream().map(each -> each.job.compaction.plan()).toList());
  }

  private TreeStats describe(Version version, long roomBytes) {
    return new TreeSurvey(
            version, PurgeTime.now(scheduler, versions), versions.snapshots().oldest(), sizes)
        .describe(roomBytes, writesHavePaused());
  }

  private Running start(
      Compaction compaction, @Nullable ManualCompaction stepOf, VersionSet.Pin pin) {
    long nowMillis = PurgeTime.now(scheduler, versions).forCompaction(compaction);
    CompactionJob job =
        new CompactionJob(
            compaction, pin.version(), versions.snapshots().sequences(), nowMillis, writer, status);
    int threads = compaction.plan().hasLargeValues() ? 1 : scheduler.maxCompactionThreads();
    int parts = (int) Math.max(threads, compaction.plan().bytes() / sizes.stepBytes());
    Running started = new Running(job, pin, stepOf, compaction.split(parts), scheduler.nanoTime());
    running.add(started);
    room.reserve(compaction.bytesNeeded());
    changes.incrementAndGet();
    manualWentLast = stepOf != null;
    return started;
  }

  /** Where a flush of this size should end its tables. */
  List<byte[]> cutsForFlush(long bytes) {
    List<byte[]> cuts =
        new ArrayList<>(
            new Slices(describe(versions.current().version(), lastRoomBytes))
                .cutsFor(KeySpan.ALL, bytes));
    Skipped stretch = skipped.get();
    if (stretch != null) {
      cuts.addAll(List.of(stretch.range.start(), stretch.range.end()));
      cuts.sort(Keys::compare);
    }
    return cuts;
  }

  /** The tables that the next automatic compaction would take. */
  public List<TableFile> preview() {
    sample();
    synchronized (this) {
      Version version = versions.current().version();
      return pickAutomatic(newPicker(version, Disk.UNLIMITED), version)
          .map(Compaction::tables)
          .orElse(List.of());
    }
  }

  /**
   * The reason of the compaction that is being committed, or was last. Of use if one runs at a
   * time.
   */
  public CompactionReason lastReason() {
    return lastReason;
  }

  /** The work of the running compactions counts too. */
  public long backlogBytes() {
    return new CompactionPicker(describe(versions.current().version(), Disk.UNLIMITED), List.of())
        .backlogBytes();
  }

  /**
   * About how much of the tables and their blobs no reader needs. Where no background work takes
   * samples, they are taken only if the figure is asked for.
   */
  public LongSupplier deadBytes() {
    long known = sampledDeadBytes();
    return () -> {
      if (automatic || !status.acceptsWork()) {
        return known;
      }
      status.beginFileWork();
      try {
        new ShadowSampler(versions).sampleAll();
        return sampledDeadBytes();
      } finally {
        status.endFileWork();
      }
    };
  }

  private long sampledDeadBytes() {
    TreeStats tree = describe(versions.current().version(), Disk.UNLIMITED);
    return tree.tables().mapToLong(TableStats::deadBytes).sum();
  }

  /** Whether nothing runs although there is work, because none of that has room. */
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

  /** Gives up the compactions that a failure or closing has left unfinished, manual ones too. */
  public void abandonAll() {
    for (Running compaction : List.copyOf(running)) {
      end(compaction, false);
    }
    synchronized (this) {
      manuals.forEach(ManualCompaction::cutShort);
      manuals.clear();
    }
  }

  public CompactionStats stats() {
    return stats;
  }
}
