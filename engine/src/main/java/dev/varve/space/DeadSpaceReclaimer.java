package dev.varve.space;

import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.RangeTombstones;
import dev.varve.compaction.CompactionScheduler;
import dev.varve.compaction.PurgeTime;
import dev.varve.compaction.RangeCompaction;
import dev.varve.compaction.ShadowCheck;
import dev.varve.compaction.TargetSizes;
import dev.varve.error.VarveException;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.TableSampler;
import dev.varve.task.BackgroundJob;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.ReadState;
import dev.varve.version.ReadView;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import dev.varve.version.VersionSet;
import dev.varve.write.CommitQueue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds tables that newer writes have largely overwritten or deleted, and has them compacted. The
 * sizes of the levels would not bring that about.
 *
 * <p>Counting tombstones cannot tell how much they free: one may hide 60 MiB, and a short value can
 * hide a long one. So this samples each table at random bytes, and looks up whether a newer version
 * hides the entry there.
 */
final class DeadSpaceReclaimer {
  /**
   * On a full disk any dead bytes are worth a rewrite. Otherwise, when writes have paused a table
   * is rewritten if a tenth of it is dead, and otherwise if half is.
   */
  private static final int IDLE_RATIO = 10;

  private static final int BUSY_RATIO = 2;
  private static final int IDLE_SAMPLES = 40;
  private static final int BUSY_SAMPLES = 10;

  /** Bounds the reads that one pass takes. There is a pass each second, and after each success. */
  private static final int TABLES_PER_PASS = 16;

  private static final long EXPIRY_PATIENCE_MILLIS = 60_000;

  /** When a table was last found not worth rewriting. */
  private record Sampled(
      long sequence, long oldestSnapshot, boolean idle, boolean diskFull, long roughRoom) {
    /** Whether a snapshot has closed that kept old versions alive at the time of this sample. */
    boolean hasLostSnapshotBy(Sampled now) {
      return oldestSnapshot < sequence && oldestSnapshot < now.oldestSnapshot;
    }
  }

  private record Candidate(TableFile table, int run) {}

  private record DeadBytes(double inTable, double inBlobs) {}

  private final VersionSet versions;
  private final CompactionScheduler compactions;
  private final CommitQueue commits;
  private final TargetSizes sizes;
  private final DiskSpace space;
  private final Scheduler scheduler;
  private final BackgroundJob job;
  private final ShadowCheck shadows = new ShadowCheck();

  // The job's own.
  private final Map<TableFile, Sampled> sampled = new WeakHashMap<>();

  private final Set<TableFile> waitingForRoom = Collections.newSetFromMap(new WeakHashMap<>());
  private @Nullable TableFile rewritten;
  private @Nullable RangeCompaction running;

  /**
   * The room that a range compaction last found too small. Only much more is worth another try at
   * an expired table.
   */
  private long tooLittleRoom = -1;

  // The candidates that are left. Finding them looks at every table, so that is done again only
  // when something has changed.
  private final Queue<Candidate> candidates = new ArrayDeque<>();
  private @Nullable Version candidatesVersion;
  private @Nullable Sampled candidatesStamp;

  private volatile boolean finished;

  DeadSpaceReclaimer(
      VersionSet versions,
      CompactionScheduler compactions,
      CommitQueue commits,
      TargetSizes sizes,
      DiskSpace space,
      Scheduler scheduler,
      StoreStatus status) {
    this.versions = versions;
    this.compactions = compactions;
    this.commits = commits;
    this.sizes = sizes;
    this.space = space;
    this.scheduler = scheduler;
    this.job = new BackgroundJob(scheduler, Scheduler.Lane.COMPACTION, status, this::runPass);
  }

  BackgroundJob job() {
    return job;
  }

  /** Whether the last pass found nothing to do and nothing left to look at. */
  boolean hasFinished() {
    return finished;
  }

  private void runPass() {
    boolean idle = compactions.writesHavePaused();
    if (running != null && !running.isDone()) {
      commits.requestFlush(running.sequence()); // The first request may have come at a bad moment.
      finished = false;
    } else {
      long room = space.roomForCompaction(space.freeBytes());
      if (running != null && running.wasCutShort()) {
        noteLackOfRoom(running.lackingRoom());
      }
      running = null;
      rewritten = null;
      finished =
          !flushDeadMemtable(idle)
              && !(room > 2 * tooLittleRoom && freeExpiredTable(idle))
              && !sampleTables(idle, room);
    }
  }

  private void noteLackOfRoom(long room) {
    tooLittleRoom = room;
    if (rewritten != null && candidatesStamp != null) {
      sampled.put(rewritten, candidatesStamp);
      waitingForRoom.add(rewritten);
    }
  }

  /** What is dead in the memtable still takes space in its log. */
  private boolean flushDeadMemtable(boolean idle) {
    ReadState state = versions.current();
    Memtable memtable = state.active();
    long dead = memtable.isEmpty() ? 0 : memtable.deadBytes(scheduler.purgeTimeMillis());
    boolean worthwhile =
        idle && dead > 0 && IDLE_RATIO * dead >= state.version().bytes() + memtable.entryBytes();
    if (worthwhile) {
      commits.requestFlush(versions.lastSequence());
    }
    return worthwhile;
  }

  /**
   * Merge operands above a table keep its expired entries from being dropped: see {@link
   * PurgeTime}. This merges them down. Under writes it first gives compaction a while to do that
   * anyway.
   */
  private boolean freeExpiredTable(boolean idle) {
    PurgeTime time = PurgeTime.now(scheduler, versions);
    long expiredBy = time.nowMillis() - (idle ? 0 : EXPIRY_PATIENCE_MILLIS);
    Version version = time.state().version();
    for (int run = 0; run < version.runCount(); run++) {
      for (TableFile table : version.run(run).tables()) {
        if (table.properties().reclaimAt() <= expiredBy
            && !time.isDue(table, version.levelOf(run))) {
          rewrite(table, version.levelOf(run), table.bytes());
          return true;
        }
      }
    }
    return false;
  }

  private void rewrite(TableFile table, int level, long liveBytes) {
    running =
        RangeCompaction.ofDeadTable(table, level, liveBytes, versions.lastSequence(), job::request);
    compactions.add(running);
    commits.requestFlush(running.sequence());
  }

  /** Returns whether it started a compaction, or left tables for the next pass. */
  private boolean sampleTables(boolean idle, long room) {
    try (VersionSet.Pin pin = versions.pin()) {
      ReadView now = ReadView.latest(pin.state(), versions.lastSequence());
      long[] snapshots = versions.snapshots().sequences();
      Sampled stamp =
          new Sampled(
              now.sequence(),
              versions.snapshots().oldest(),
              idle,
              room < space.headroomBytes(false),
              Long.highestOneBit(room));
      if (candidates.isEmpty()
          || !now.version().equals(candidatesVersion)
          || !stamp.equals(candidatesStamp)) {
        candidates.clear();
        candidates.addAll(findCandidates(now, stamp));
        candidatesVersion = now.version();
        candidatesStamp = stamp;
      }
      for (int i = 0; i < TABLES_PER_PASS && !candidates.isEmpty(); i++) {
        Candidate candidate = candidates.remove();
        TableFile table = candidate.table;
        DeadBytes sample = deadBytes(candidate, now, snapshots, idle);
        double dead = sample.inTable + sample.inBlobs;
        // The margin is for the error of the sample.
        long liveBytes =
            (long) Math.min((double) table.bytes(), 1.03 * table.bytes() - sample.inTable);
        boolean worthwhile =
            stamp.diskFull ? dead > 0 : isWorthRewriting(candidate, now.version(), dead, idle);

        if (worthwhile && liveBytes <= room) {
          rewrite(table, now.version().levelOf(candidate.run), liveBytes);
          rewritten = table;
          return true;
        }
        sampled.put(table, stamp);
        if (worthwhile) {
          waitingForRoom.add(table);
        }
      }
      return !candidates.isEmpty();
    }
  }

  /**
   * The tables that newer writes may have killed since their last sample. Those in a deleted range
   * come first.
   */
  private List<Candidate> findCandidates(ReadView now, Sampled stamp) {
    Version version = now.version();
    List<KeySpan> inMemory =
        now.state().memtables().stream()
            .filter(memtable -> !memtable.isEmpty())
            .map(memtable -> memtable.rangeTombstones().isEmpty() ? memtable.span() : KeySpan.ALL)
            .toList();
    List<Candidate> inDeletedRange = new ArrayList<>();
    List<Candidate> others = new ArrayList<>();
    for (int run = 0; run < version.runCount(); run++) {
      List<SortedRun> newer = version.runs().subList(0, run);
      RangeTombstones newerTombstones = now.rangeTombstones(run);
      for (TableFile table : version.run(run).tables()) {
        if (table.properties().keys() > 0
            && mayHaveChanged(table, stamp, now.hasRangeTombstones())
            && (inMemory.stream().anyMatch(table.span()::overlaps)
                || newer.stream().anyMatch(above -> !above.overlapping(table.span()).isEmpty()))) {
          (startsInDeletedRange(table, newerTombstones, now) ? inDeletedRange : others)
              .add(new Candidate(table, run));
        }
      }
    }
    Comparator<Candidate> leastRecentFirst =
        Comparator.comparingLong(
            candidate ->
                sampled.containsKey(candidate.table) ? sampled.get(candidate.table).sequence : -1);
    inDeletedRange.sort(leastRecentFirst);
    others.sort(leastRecentFirst);
    inDeletedRange.addAll(others);
    return inDeletedRange;
  }

  /** Each write since the last sample can have killed one value, unless it deleted a range. */
  private boolean mayHaveChanged(TableFile table, Sampled now, boolean hasRangeTombstones) {
    Sampled last = sampled.get(table);
    if (last == null
        || (now.roughRoom > last.roughRoom && waitingForRoom.contains(table))
        || last.hasLostSnapshotBy(now)
        || (now.idle && !last.idle)
        || now.diskFull != last.diskFull) {
      return true;
    }
    double writes = (double) (now.sequence - last.sequence);
    double largestEntry =
        table.properties().largestValue() + (double) table.bytes() / table.properties().entries();
    return writes > 0
        && (hasRangeTombstones || writes * largestEntry * IDLE_SAMPLES >= table.bytesWithBlobs());
  }

  private static boolean startsInDeletedRange(
      TableFile table, RangeTombstones tombstones, ReadView now) {
    try {
      return !tombstones
          .covering(table.span().start(), table.span().start().length, now.sequence())
          .isGap();
    } catch (VarveException e) {
      return false; // As in deadBytes.
    }
  }

  private DeadBytes deadBytes(Candidate candidate, ReadView now, long[] snapshots, boolean idle) {
    TableFile table = candidate.table;
    int samples = idle ? IDLE_SAMPLES : BUSY_SAMPLES;
    AtomicInteger dead = new AtomicInteger();
    Consumer<InternalCursor> countIfDead =
        entry ->
            dead.addAndGet(
                shadows.isShadowed(
                        now.ofFirstReader(entry.trailer(), snapshots), entry, candidate.run)
                    ? 1
                    : 0);
    try {
      TableSampler sampler = table.reader().sampler();
      sampler.byBytes(samples, countIfDead);
      double inTable = (double) table.bytes() * dead.getAndSet(0) / samples;
      if (!table.properties().blobs().isEmpty()) {
        sampler.byBlobBytes(samples, countIfDead);
      }
      return new DeadBytes(inTable, (double) table.properties().blobBytes() * dead.get() / samples);
    } catch (VarveException e) {
      // Damage is for reads and verify to report. It must not stop writes from here.
      return new DeadBytes(0, 0);
    }
  }

  private boolean isWorthRewriting(
      Candidate candidate, Version version, double deadBytes, boolean idle) {
    TableFile table = candidate.table;

    // A table of level 0 cannot be rewritten without what it overlaps in the next level.
    long rewritten = table.bytesWithBlobs();
    if (version.levelOf(candidate.run) == 0 && version.runCount() > version.level0Runs()) {
      rewritten +=
          TableFile.totalBytes(version.run(version.level0Runs()).overlapping(table.span()));
    }

    // Under writes, a store this small is not worth a flush every second.
    return deadBytes * (idle ? IDLE_RATIO : BUSY_RATIO) >= rewritten
        && (idle || 16 * deadBytes >= sizes.memtableBytes());
  }
}
