package dev.varve.compaction;

import dev.varve.api.CompactionReason;
import dev.varve.base.KeySpan;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes a range of keys down to a level, and rewrites it there. It goes one level at a time and a
 * few tables at a time, so it needs little spare space, and other compactions run in between.
 *
 * <p>It covers the writes up to one sequence number, and ends however much is written meanwhile. If
 * the disk has no room for a step, it rewrites the range's tables where they are, without the
 * entries that newer tables hide. That needs room for only one table.
 *
 * <p>The {@link CompactionScheduler}'s monitor guards its state.
 */
public final class RangeCompaction {
  /** As the target: whichever level is the last. */
  private static final int LAST_LEVEL = Integer.MAX_VALUE;

  /** A large store is done in about this many steps, since each costs a commit. */
  private static final int STEPS_PER_STORE = 32;

  private final CompactionReason reason;
  private final KeySpan span;
  private final int targetLevel;
  private final long sequence;
  private final Runnable wakeRequester;

  /** Tables from this number on were written after the start. 0 until then. */
  private long firstNewFile;

  /** The blob files that the range's tables referred to at the start. */
  private final Set<Long> blobFiles = new HashSet<>();

  // What is left: this level from this key on, and the levels below it.
  private int level;
  private byte[] position;

  private volatile long bytesWritten;
  private volatile boolean done;
  private volatile long lackingRoom = -1;

  // The table that it is for, if any, and about how much of that a rewrite would keep.
  private @Nullable TableFile deadTable;
  private long liveBytes;

  /** The tables that are yet to be rewritten where they are. Null until a step has lacked room. */
  private @Nullable Queue<TableFile> toShrink;

  private RangeCompaction(
      CompactionReason reason,
      KeySpan span,
      int targetLevel,
      long sequence,
      Runnable wakeRequester) {
    this.reason = reason;
    this.span = span;
    this.targetLevel = targetLevel;
    this.sequence = sequence;
    this.wakeRequester = wakeRequester;
    this.position = span.start();
  }

  public static RangeCompaction manual(KeySpan span, long sequence) {
    return new RangeCompaction(CompactionReason.MANUAL, span, LAST_LEVEL, sequence, () -> {});
  }

  /** For a range of dead entries that scans keep stepping over. */
  public static RangeCompaction ofSkippedRange(
      KeySpan span, long sequence, Runnable wakeRequester) {
    return new RangeCompaction(CompactionReason.READ, span, LAST_LEVEL, sequence, wakeRequester);
  }

  /** For a table of which newer writes have overwritten or deleted much. */
  public static RangeCompaction ofDeadTable(
      TableFile table, int level, long liveBytes, long sequence, Runnable wakeRequester) {
    RangeCompaction range =
        new RangeCompaction(
            CompactionReason.DEAD_BYTES, table.span(), level, sequence, wakeRequester);
    range.deadTable = table;
    range.liveBytes = liveBytes;
    return range;
  }

  /** It starts once the writes up to this number have been flushed. */
  public long sequence() {
    return sequence;
  }

  public boolean isDone() {
    return done;
  }

  /** Whether it ended early, for lack of room on the disk. */
  public boolean wasCutShort() {
    return lackingRoom >= 0;
  }

  /** The room that it found too small, or 0 if it was given up after a failure. */
  public long lackingRoom() {
    return lackingRoom;
  }

  void cutShort(long roomBytes) {
    lackingRoom = roomBytes;
    end();
  }

  private void end() {
    done = true;
    wakeRequester.run();
  }

  public long bytesWritten() {
    return bytesWritten;
  }

  void addBytesWritten(long bytes) {
    bytesWritten = Math.addExact(bytesWritten, bytes);
  }

  /**
   * The next step, if it can start now. The caller must run it, and not ask again until it has
   * ended.
   */
  Optional<Compaction> nextStep(CompactionPicker picker, TargetSizes sizes, VersionSet versions) {
    Version version = picker.version();
    if (version.flushedSequence() < sequence) {
      return Optional.empty();
    }
    if (firstNewFile == 0) {
      firstNewFile = versions.nextFileNumber();
      version.runs().stream()
          .flatMap(run -> run.overlapping(span).stream())
          .forEach(
              table ->
                  table.properties().blobs().forEach(use -> blobFiles.add(use.file().number())));
    }
    int lastLevel = Math.min(targetLevel, version.lastLevel());
    if (toShrink != null && !toShrink.isEmpty()) {
      Optional<Compaction> step = shrinkNext(picker, toShrink);
      if (!toShrink.isEmpty() || step.isPresent()) {
        return step;
      }
    }
    long stepBytes =
        Math.min(
            picker.roomBytes() / 4,
            Math.max(sizes.level0Bytes(), version.bytes() / STEPS_PER_STORE));
    for (; level <= lastLevel; level++, position = span.start()) {
      Compaction plan =
          level == 0
              ? stepOfLevel0(picker, stepBytes)
              : stepOfLevel(picker, stepBytes, level == lastLevel, versions.snapshots().oldest());
      if (plan != null && !picker.fits(plan)) {
        return withoutRoom(picker, lastLevel);
      } else if (plan != null) {
        // A dead range gets tables of its own, so that the next time it drags no live neighbours
        // along.
        Optional<Compaction> step =
            picker.admitOrReserve(reason == CompactionReason.MANUAL ? plan : plan.isolating(span));
        if (step.isPresent() && level > 0) {
          position = TableFile.spanOf(plan.inputs().get(0)).end();
        }
        return step;
      }
    }
    // Dropping the dead entries has turned their blobs into garbage.
    Optional<Compaction> collection =
        reason == CompactionReason.MANUAL
            ? picker.forBlobGarbage(BlobGarbage.Eagerness.MANUAL, blobFiles::contains).findFirst()
            : Optional.empty();
    if (collection.isPresent()) {
      return picker.fits(collection.get())
          ? picker.admitOrReserve(collection.get())
          : withoutRoom(picker, lastLevel);
    }
    end();
    return Optional.empty();
  }

  /**
   * The first time, it starts shrinking tables, after which the step may fit. The second time, it
   * gives up.
   */
  private Optional<Compaction> withoutRoom(CompactionPicker picker, int lastLevel) {
    if (!picker.isAlone()) {
      return Optional.empty();
    }
    Version version = picker.version();
    Optional<Compaction> step = Optional.empty();
    if (toShrink == null) {
      toShrink = new ArrayDeque<>();
      for (int run = version.runCount() - 1; run > 0; run--) {
        if (deadTable == null && version.levelOf(run) <= lastLevel) {
          toShrink.addAll(version.run(run).overlapping(span));
        }
      }
      if (deadTable != null) {
        toShrink.add(deadTable);
      }
      step = shrinkNext(picker, toShrink);
    }
    if (step.isEmpty()) {
      cutShort(picker.roomBytes());
    }
    return step;
  }

  private Optional<Compaction> shrinkNext(CompactionPicker picker, Queue<TableFile> tables) {
    Version version = picker.version();
    while (picker.isAlone() && !tables.isEmpty()) {
      TableFile table = tables.remove();
      // Another compaction may have taken it since.
      if (version.tables().contains(table)
          && (deadTable != null ? liveBytes : table.bytes()) <= picker.roomBytes()) {
        return Optional.of(
            Compaction.inPlace(
                CompactionReason.DISK_SPACE, version.levelOf(version.runOf(table)), table));
      }
    }
    return Optional.empty();
  }

  private @Nullable Compaction stepOfLevel0(CompactionPicker picker, long stepBytes) {
    Version version = picker.version();
    int needed =
        (int)
            version.runs().subList(0, version.level0Runs()).stream()
                .dropWhile(
                    run -> run.table(0).epoch() >= firstNewFile || run.overlapping(span).isEmpty())
                .count();
    if (needed == 0) {
      return null;
    }
    // With automatic compaction off, level 0 can have any number of tables. They are spread over
    // the empty levels.
    int base = picker.level0OutputLevel();
    List<List<TableFile>> oldest =
        picker.oldestOfLevel0(
            Math.min(
                needed, Math.max(CompactionPicker.MAX_LEVEL0_INPUTS, (needed + base - 1) / base)));
    // Level 0 may overlap a whole level. Going to an empty one first cuts it into tables that do
    // not.
    long overlap =
        TableFile.totalBytes(
            version.level(base).overlapping(TableFile.spanOf(Compaction.flatten(oldest))));
    // Tables that can be moved are rewritten later, a few at a time.
    Compaction plan =
        picker.intoLevel(
            reason,
            0,
            base > 1 && overlap > stepBytes ? base - 1 : base,
            oldest,
            reason == CompactionReason.MANUAL
                && TableFile.totalBytes(Compaction.flatten(oldest)) > stepBytes);
    return picker.fits(plan) ? plan : picker.fromLevel0WithinRoom(reason, oldest.size());
  }

  private @Nullable Compaction stepOfLevel(
      CompactionPicker picker, long stepBytes, boolean inPlace, long oldestSnapshot) {
    Version version = picker.version();
    List<TableFile> taken = new ArrayList<>();
    long bytes = 0;
    for (TableFile table : version.level(level).overlapping(new KeySpan(position, span.end()))) {
      if (!inPlace || needsRewrite(table, oldestSnapshot)) {
        bytes += table.bytes();
        taken.add(table);
      } else if (!taken.isEmpty()) {
        break;
      }
      long overlap =
          inPlace || taken.isEmpty()
              ? 0
              : TableFile.totalBytes(
                  version.level(level + 1).overlapping(taken.get(0).span().union(table.span())));
      if (bytes + overlap >= stepBytes) {
        break;
      }
    }
    if (taken.isEmpty()) {
      return null;
    }
    return inPlace
        ? new Compaction(
            reason,
            level,
            level,
            List.of(picker.withSmallNeighbours(version.level(level), TableFile.spanOf(taken))),
            false)
        : picker.intoLevel(
            reason, level, level + 1, List.of(taken), reason == CompactionReason.MANUAL);
  }

  /**
   * A scan does not read a table of deleted keys that a snapshot keeps, so it gains nothing from a
   * rewrite.
   */
  private boolean needsRewrite(TableFile table, long oldestSnapshot) {
    return table.number() < firstNewFile
        && !(reason == CompactionReason.READ
            && table.properties().hasOnlyDeletedKeys()
            && table.properties().maxSequence() > oldestSnapshot);
  }
}
