package dev.varve.compaction;

import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.disk.Disk;
import dev.varve.policy.CompactionPicker;
import dev.varve.policy.Slices;
import dev.varve.policy.TreeStats;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides whose turn it is: a manual compaction's, that of dead entries which scans keep stepping
 * over, or the policy's. It shows the store to the {@link CompactionPicker}, which does the rest.
 *
 * <p>The {@link CompactionScheduler}'s monitor guards the methods that choose. Any thread may call
 * the others.
 */
public final class CompactionPlanner {
  /** A stretch of dead entries that scans keep stepping over, as of a sequence number. */
  public record Skipped(KeySpan range, long entries, long sequence) {}

  /** A compaction to start, and the manual one that it is a step of, if any. */
  record Choice(Compaction compaction, @Nullable ManualCompaction stepOf) {}

  private final VersionSet versions;
  private final OutputWriter writer;
  private final TargetSizes sizes;
  private final Scheduler scheduler;
  private final StoreStatus status;
  private final boolean automatic;

  final List<ManualCompaction> manuals = new ArrayList<>();
  private boolean manualWentLast;
  private final AtomicReference<@Nullable Skipped> skipped = new AtomicReference<>();
  private volatile long lastRoomBytes = Disk.UNLIMITED;
  private volatile boolean outOfRoom;

  /** The store counts as idle for as long as this is its last sequence number. */
  volatile long idleAt = -1;

  CompactionPlanner(
      VersionSet versions,
      OutputWriter writer,
      Scheduler scheduler,
      StoreStatus status,
      boolean automatic) {
    this.versions = versions;
    this.writer = writer;
    this.sizes = writer.sizes();
    this.scheduler = scheduler;
    this.status = status;
    this.automatic = automatic;
  }

  /** Has the stretch looked at once its writes are flushed. False if another is still waiting. */
  public boolean offer(Skipped stretch) {
    return skipped.compareAndSet(null, stretch);
  }

  public @Nullable Skipped skipped() {
    return skipped.get();
  }

  public boolean writesHavePaused() {
    return idleAt == versions.lastSequence();
  }

  /**
   * What to start beside the running compactions.
   *
   * @param mostBytes if it is limited, only an automatic compaction of up to this size is wanted
   */
  Optional<Choice> choose(
      Version version, long roomBytes, List<Choice> running, OptionalLong mostBytes) {
    lastRoomBytes = running.isEmpty() ? roomBytes : lastRoomBytes;
    CompactionPicker picker = newPicker(version, roomBytes, running);
    Optional<Choice> choice =
        mostBytes.isEmpty()
            ? takeTurns(picker, version, running)
            : pickAutomatic(picker, version)
                .filter(next -> next.bytesNeeded() <= mostBytes.getAsLong())
                .map(next -> new Choice(next, null));
    outOfRoom = running.isEmpty() && picker.lackedRoom();
    choice.ifPresent(chosen -> manualWentLast = chosen.stepOf != null);
    return choice;
  }

  /** Manual and automatic compactions take turns, so that neither starves the other. */
  private Optional<Choice> takeTurns(
      CompactionPicker picker, Version version, List<Choice> running) {
    Optional<Compaction> automaticTurn =
        manualWentLast && isLevel0Crowded() ? pickAutomatic(picker, version) : Optional.empty();
    if (automaticTurn.isPresent()) {
      return Optional.of(new Choice(automaticTurn.get(), null));
    }
    for (ManualCompaction manual : List.copyOf(manuals)) {
      if (running.stream().noneMatch(each -> manual.equals(each.stepOf))) {
        Optional<Compaction> step = manual.nextStep(picker, version, writer, !running.isEmpty());
        if (step.isPresent() && picker.canStart(step.get().plan())) {
          return Optional.of(new Choice(step.get(), manual));
        }
        step.ifPresent(waiting -> picker.reserve(waiting.plan()));
        manuals.removeIf(ManualCompaction::isDone);
      }
    }
    return !manuals.isEmpty() && !isLevel0Crowded()
        ? Optional.empty()
        : pickForSkipped(picker, version)
            .or(() -> pickAutomatic(picker, version))
            .map(next -> new Choice(next, null));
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

  /** The tables that the next automatic compaction would take. */
  List<TableFile> preview(List<Choice> running) {
    Version version = versions.current().version();
    return pickAutomatic(newPicker(version, Disk.UNLIMITED, running), version)
        .map(Compaction::tables)
        .orElse(List.of());
  }

  private CompactionPicker newPicker(Version version, long roomBytes, List<Choice> running) {
    return new CompactionPicker(
        describe(version, roomBytes),
        running.stream().map(each -> each.compaction.plan()).toList());
  }

  private TreeStats describe(Version version, long roomBytes) {
    return new TreeSurvey(
            version, PurgeTime.now(scheduler, versions), versions.snapshots().oldest(), sizes)
        .describe(roomBytes, writesHavePaused());
  }

  /** Where a flush of this size should end its tables. */
  List<byte[]> cutsForFlush(long bytes, List<Choice> running) {
    Slices slices = new Slices(describe(versions.current().version(), lastRoomBytes));
    running.forEach(choice -> slices.anticipate(choice.compaction().plan()));
    List<byte[]> cuts = new ArrayList<>(slices.cutsFor(KeySpan.ALL, bytes));
    Skipped stretch = skipped.get();
    if (stretch != null) {
      cuts.addAll(List.of(stretch.range.start(), stretch.range.end()));
      cuts.sort(Keys::compare);
    }
    return cuts;
  }

  /**
   * What the statistics say of compaction.
   *
   * @param backlogBytes the work of the running compactions counts too
   * @param deadBytes about how much of the tables and their blobs no reader needs. Where no
   *     background work takes samples, they are taken only if the figure is asked for
   */
  public record Outlook(long backlogBytes, LongSupplier deadBytes) {}

  public Outlook outlook() {
    TreeStats tree = describe(versions.current().version(), Disk.UNLIMITED);
    long known = tree.deadBytes();
    return new Outlook(
        new CompactionPicker(tree, List.of()).backlogBytes(),
        () -> automatic || !status.acceptsWork() ? known : sampleDeadBytes());
  }

  private long sampleDeadBytes() {
    status.beginFileWork();
    try {
      new ShadowSampler(versions).sampleAll();
      return describe(versions.current().version(), Disk.UNLIMITED).deadBytes();
    } finally {
      status.endFileWork();
    }
  }

  /** Whether nothing runs although there is work, because none of that has room. */
  public boolean isOutOfRoom() {
    return outOfRoom;
  }
}
