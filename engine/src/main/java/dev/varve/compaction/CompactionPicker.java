package dev.varve.compaction;

import dev.varve.api.CompactionReason;
import dev.varve.base.KeySpan;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Chooses the next compaction of one {@link Version}, beside those that are running. It does no
 * I/O.
 */
final class CompactionPicker {
  static final int MAX_LEVEL0_INPUTS = 32;

  /** A merge of level 0 is cheap if it rewrites about as much again as it brings. */
  private static final double CHEAP_MERGE = 2.1;

  /** An idle store leaves a level alone up to this many times its settled size. */
  static final double IDLE_TOLERANCE = 2;

  private static final int DEAD_PERCENT_WORTH_REWRITING = 10;

  private final Version version;
  private final TargetSizes sizes;

  /**
   * Running compactions, and more urgent ones that wait for those. A new one must not be in their
   * way.
   */
  private final List<Compaction> reserved;

  private final Set<TableFile> beingCompacted;
  private final double meanEntryBytes;

  /** The most that a new compaction may write. */
  private final long roomBytes;

  private boolean lackedRoom;

  CompactionPicker(Version version, TargetSizes sizes, List<Compaction> running, long roomBytes) {
    this.roomBytes = roomBytes;
    this.version = version;
    this.sizes = sizes;
    this.reserved = new ArrayList<>(running);
    this.beingCompacted =
        running.stream().flatMap(plan -> plan.tables().stream()).collect(Collectors.toSet());
    this.meanEntryBytes =
        (double) version.bytes()
            / Math.max(1, version.sum(table -> table.entries() - table.deletions()));
  }

  Version version() {
    return version;
  }

  long roomBytes() {
    return roomBytes;
  }

  /** Whether the disk has room for the plan. */
  boolean fits(Compaction plan) {
    lackedRoom |= plan.bytesNeeded() > roomBytes;
    return plan.bytesNeeded() <= roomBytes;
  }

  /** Whether any plan has been passed over for its size. */
  boolean lackedRoom() {
    return lackedRoom;
  }

  /** Whether the room is all that there will be, since no running compaction can give any back. */
  boolean isAlone() {
    return beingCompacted.isEmpty();
  }

  /** About what has to be rewritten until no level is over its size. */
  long backlogBytes() {
    double bytes = score(0) >= 1 ? fromLevel0(CompactionReason.LEVEL0_RUNS).bytesNeeded() : 0;
    for (int level = 1; level < version.lastLevel(); level++) {
      double size = version.level(level).bytes();
      // Each byte that moves down has its share of the next level rewritten with it.
      bytes +=
          Math.max(0, size - sizes.maxBytes(version, level))
              * (1 + version.level(level + 1).bytes() / Math.max(1, size));
    }
    return (long) bytes;
  }

  /** The most urgent compaction that can start now. */
  Optional<Compaction> pick(PurgeTime time, long oldestSnapshot, boolean idle) {
    return pickByScore()
        .or(() -> expired(time))
        .or(() -> bottommost(oldestSnapshot))
        .or(() -> idle ? whenIdle() : Optional.empty())
        .or(
            () ->
                idle
                    ? firstThatCanStart(forBlobGarbage(BlobGarbage.Eagerness.IDLE, file -> true))
                    : Optional.empty());
  }

  /**
   * What must be done to keep up with writes. Too much garbage in blob files comes first, since
   * nothing else holds writers back for it. Only other compactions make more, so it cannot starve
   * them.
   */
  Optional<Compaction> pickByScore() {
    return forBlobGarbage(BlobGarbage.Eagerness.BUSY, file -> true)
        .findFirst()
        .flatMap(this::admitOrReserve)
        .or(this::mostOverfullLevel);
  }

  private Optional<Compaction> mostOverfullLevel() {
    double[] scores = IntStream.range(0, version.lastLevel()).mapToDouble(this::score).toArray();
    List<Integer> levels =
        IntStream.range(0, scores.length)
            .filter(level -> scores[level] >= 1)
            .boxed()
            .sorted(Comparator.comparingDouble(level -> -scores[level]))
            .toList();
    for (int level : levels) {
      Optional<Compaction> plan =
          level == 0
              ? admitOrReserve(
                  fromLevel0WithinRoom(CompactionReason.LEVEL0_RUNS, MAX_LEVEL0_INPUTS))
              : cheapestFrom(level, CompactionReason.LEVEL_SIZE);
      if (plan.isPresent()) {
        return plan;
      }
    }
    return Optional.empty();
  }

  /** A score of 1 or more means that the level needs a compaction. */
  private double score(int level) {
    if (level > 0) {
      return compensatedBytes(version.level(level).tables()) / sizes.maxBytes(version, level);
    }
    int runs = version.level0Runs();
    // An ingested run can be of any size, and only the deeper levels are merged a piece at a time.
    boolean hasLargeRun = version.level0().size() > runs;
    if ((runs < TargetSizes.LEVEL0_TRIGGER && !hasLargeRun)
        || reserved.stream().anyMatch(plan -> plan.startLevel() == 0)) {
      return 0;
    } else if (hasLargeRun) {
      return Math.max(1, (double) runs / TargetSizes.LEVEL0_TRIGGER);
    }
    boolean cheap =
        TableFile.totalBytes(fromLevel0(CompactionReason.LEVEL0_RUNS).tables())
            <= CHEAP_MERGE * compensatedBytes(version.level0());
    return (double) runs / (cheap ? TargetSizes.LEVEL0_TRIGGER : TargetSizes.LEVEL0_LATE_TRIGGER);
  }

  /**
   * The bytes that are not yet being compacted, with each tombstone counted as the average entry
   * that it will free.
   */
  private double compensatedBytes(List<TableFile> tables) {
    return tables.stream()
        .filter(table -> !beingCompacted.contains(table))
        .mapToDouble(table -> table.bytes() + table.properties().deletions() * meanEntryBytes)
        .sum();
  }

  /** Rewrites a table of which much has expired. */
  private Optional<Compaction> expired(PurgeTime time) {
    return firstThatCanStart(rewriting(CompactionReason.EXPIRED, time::isDue));
  }

  /** The plans that would empty the blob files that {@link BlobGarbage} chooses. */
  Stream<Compaction> forBlobGarbage(BlobGarbage.Eagerness eagerness, LongPredicate eligible) {
    Set<Long> files = BlobGarbage.choose(version, sizes, eagerness, eligible, roomBytes);
    return files.isEmpty()
        ? Stream.empty()
        : rewriting(
                CompactionReason.BLOB_GARBAGE, (table, level) -> BlobGarbage.refersTo(table, files))
            .map(plan -> plan.relocating(files));
  }

  /**
   * The plans for the tables that pass the test, which is given their level too. Level 0 is merged
   * down, if there is room for that.
   */
  private Stream<Compaction> rewriting(
      CompactionReason reason, BiPredicate<TableFile, Integer> wanted) {
    return Stream.concat(
        version.level0().stream()
            .filter(table -> wanted.test(table, 0))
            .limit(1)
            .map(
                table -> {
                  Compaction merge =
                      intoLevel(
                          reason, 0, level0OutputLevel(), oldestOfLevel0(MAX_LEVEL0_INPUTS), false);
                  return fits(merge) ? merge : Compaction.inPlace(reason, 0, table);
                }),
        IntStream.rangeClosed(1, version.lastLevel())
            .boxed()
            .flatMap(level -> inPlace(reason, level, table -> wanted.test(table, level))));
  }

  /**
   * Rewrites a table of the last level that has range tombstones, or in which tombstones and old
   * versions take a tenth of the bytes, once no snapshot needs them.
   */
  private Optional<Compaction> bottommost(long oldestSnapshot) {
    return firstThatCanStart(
        inPlace(
            CompactionReason.BOTTOMMOST,
            version.lastLevel(),
            table ->
                table.properties().maxSequence() <= oldestSnapshot
                    && (table.properties().deadPercent() >= DEAD_PERCENT_WORTH_REWRITING
                        || table.properties().rangeTombstones() > 0)));
  }

  /** Neighbouring tables go together, since each compaction costs a pick and a commit. */
  private Stream<Compaction> inPlace(
      CompactionReason reason, int level, Predicate<TableFile> wanted) {
    List<Compaction> plans = new ArrayList<>();
    List<TableFile> tables = version.level(level).tables();
    for (int from = 0; from < tables.size(); ) {
      int to = from;
      for (long bytes = 0;
          to < tables.size()
              && bytes < sizes.level0Bytes()
              && (to == from || bytes + tables.get(to).bytesWithBlobs() <= roomBytes)
              && !beingCompacted.contains(tables.get(to))
              && wanted.test(tables.get(to));
          to++) {
        bytes += tables.get(to).bytes();
      }
      if (to > from) {
        plans.add(new Compaction(reason, level, level, List.of(tables.subList(from, to)), false));
      }
      from = Math.max(to, from + 1);
    }
    return plans.stream();
  }

  /**
   * What is worth doing when there are no writes: the merges that are cheap for the runs that they
   * save.
   */
  Optional<Compaction> whenIdle() {
    if (version.level0Runs() > 0) {
      Compaction merge = fromLevel0(CompactionReason.IDLE);
      double affordable =
          (1 + TargetSizes.LEVEL_RATIO / IDLE_TOLERANCE) * compensatedBytes(version.level0())
              + sizes.memtableBytes();
      if (merge.trivialMove() || TableFile.totalBytes(merge.tables()) <= affordable) {
        return admitOrReserve(merge);
      } else if (version.level0Runs() > 1 && level0OutputLevel() > 1) {
        return admitOrReserve(
            intoLevel(
                CompactionReason.IDLE,
                0,
                level0OutputLevel() - 1,
                oldestOfLevel0(MAX_LEVEL0_INPUTS),
                true));
      }
    }
    return IntStream.range(1, version.lastLevel())
        .filter(
            level ->
                compensatedBytes(version.level(level).tables())
                    > IDLE_TOLERANCE * sizes.settledBytes(version, level))
        .mapToObj(level -> cheapestFrom(level, CompactionReason.IDLE))
        .flatMap(Optional::stream)
        .findFirst();
  }

  /**
   * Where level 0 goes: the top level in use, or an empty one above it once that has grown large.
   */
  int level0OutputLevel() {
    int level =
        version.runCount() > version.level0Runs()
            ? version.levelOf(version.level0Runs())
            : version.lastLevel();
    while (level > 1 && sizes.settledBytes(version, level) > sizes.maxTopLevelBytes()) {
      level--;
    }
    return level;
  }

  private Compaction fromLevel0(CompactionReason reason) {
    return intoLevel(reason, 0, level0OutputLevel(), oldestOfLevel0(MAX_LEVEL0_INPUTS), true);
  }

  /**
   * A merge of up to {@code count} runs of level 0. If the disk has no room for that, it takes
   * fewer, or goes to the empty level above, from which tables are merged down one at a time.
   */
  Compaction fromLevel0WithinRoom(CompactionReason reason, int count) {
    int base = level0OutputLevel();
    for (int runs = count; runs > 0; runs /= 2) {
      for (int level = base; level >= Math.max(1, base - 1); level--) {
        Compaction plan = intoLevel(reason, 0, level, oldestOfLevel0(runs), true);
        if (fits(plan)) {
          return plan;
        }
      }
    }
    return fromLevel0(reason);
  }

  /**
   * Only the oldest may leave level 0, or a newer version of a key would sink below an older one. A
   * run of several tables leaves alone.
   */
  List<List<TableFile>> oldestOfLevel0(int count) {
    List<List<TableFile>> taken = new ArrayList<>();
    for (int run = version.level0Runs() - 1; run >= 0 && taken.size() < count; run--) {
      if (version.run(run).size() > 1) {
        return taken.isEmpty() ? List.of(version.run(run).tables()) : taken;
      }
      taken.add(0, version.run(run).tables());
    }
    return taken;
  }

  /** The table that frees most of its level for the bytes that it makes the next level rewrite. */
  private Optional<Compaction> cheapestFrom(int level, CompactionReason reason) {
    SortedRun next = version.level(level + 1);
    Map<TableFile, Double> costs = new LinkedHashMap<>();
    for (TableFile table : version.level(level).tables()) {
      if (!beingCompacted.contains(table)) {
        costs.put(
            table,
            TableFile.totalBytes(next.overlapping(table.span()))
                / compensatedBytes(List.of(table)));
      }
    }
    return firstThatCanStart(
        costs.entrySet().stream()
            .sorted(Map.Entry.comparingByValue())
            .map(
                cost ->
                    intoLevel(reason, level, level + 1, List.of(List.of(cost.getKey())), true)));
  }

  /**
   * A compaction of {@code upper} into a level, with the tables of that level that are in the way.
   * An ingested run of level 0 always moves as it is: if need be, into the empty level above that
   * one.
   */
  Compaction intoLevel(
      CompactionReason reason,
      int startLevel,
      int level,
      List<List<TableFile>> upper,
      boolean mayMove) {
    List<TableFile> descending = Compaction.flatten(upper);
    KeySpan span = TableFile.spanOf(descending);
    SortedRun target = version.level(level);

    int freeLevel = target.overlapping(span).isEmpty() ? level : level - 1;
    if (startLevel == 0 && upper.get(0).size() > 1 && freeLevel > 0) {
      return new Compaction(reason, 0, freeLevel, upper, true);
    } else if (mayMove && target.overlapping(span).isEmpty() && canMoveTo(level, descending)) {
      return new Compaction(reason, startLevel, level, upper, true);
    }
    List<List<TableFile>> inputs = new ArrayList<>(upper);
    inputs.add(withSmallNeighbours(target, span));
    return new Compaction(reason, startLevel, level, inputs, false);
  }

  /**
   * The tables in the span, and a small one on either side, so that small tables do not pile up.
   */
  List<TableFile> withSmallNeighbours(SortedRun run, KeySpan span) {
    int from = run.countEndingBefore(span.start());
    int to = run.countStartingBefore(span.end());
    from -= from > 0 && shouldAbsorb(run.table(from - 1)) ? 1 : 0;
    to += to < run.size() && shouldAbsorb(run.table(to)) ? 1 : 0;
    return run.tables().subList(from, to);
  }

  /** Scans skip a table of nothing but deleted keys unread, so it is worth more as it is. */
  private boolean shouldAbsorb(TableFile table) {
    return isSmall(table) && !table.properties().hasOnlyDeletedKeys();
  }

  private boolean isSmall(TableFile table) {
    return table.bytes() < sizes.smallTableBytes();
  }

  private boolean canMoveTo(int level, List<TableFile> tables) {
    SortedRun sorted = new SortedRun(tables);
    return tables.stream()
            .noneMatch(
                table ->
                    isSmall(table)
                        // The last level is where operands must become values, which can expire.
                        || (level == version.lastLevel() && table.properties().hasOperands())
                        || (level < version.lastLevel()
                            && TableFile.totalBytes(
                                    version.level(level + 1).overlapping(table.span()))
                                > sizes.maxOverlapBytes()))
        && IntStream.range(1, sorted.size())
            .noneMatch(i -> sorted.table(i - 1).span().overlaps(sorted.table(i).span()));
  }

  /**
   * The plan if it can start now. Otherwise less urgent plans keep out of its way, so that it does
   * not starve.
   */
  Optional<Compaction> admitOrReserve(Compaction plan) {
    Optional<Compaction> now = Optional.of(plan).filter(this::canStart);
    if (now.isEmpty() && fits(plan)) {
      reserved.add(plan);
    }
    return now;
  }

  private Optional<Compaction> firstThatCanStart(Stream<Compaction> plans) {
    return plans.filter(this::canStart).findFirst();
  }

  private boolean canStart(Compaction plan) {
    return fits(plan) && isFree(plan);
  }

  private boolean isFree(Compaction plan) {
    return reserved.stream()
        .noneMatch(
            other ->
                plan.conflictsWith(other)
                    || (plan.hasLargeValues(sizes) && other.hasLargeValues(sizes)));
  }
}
