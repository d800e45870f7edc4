package dev.varve.tree;

import dev.varve.api.LevelStats;
import dev.varve.api.TableInfo;
import dev.varve.base.Keys;
import dev.varve.base.RangeDeletions;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.TableProperties;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;

/**
 * The tables of a store, as sorted runs from newest to oldest. Immutable.
 *
 * <p>Level 0 has a run for each flush. Every deeper level is one run and is never empty: levels are
 * numbered by their position, and come and go with the data. Of two versions of a key, the newer is
 * never in the later run.
 *
 * <p>Range deletions belong to no table. Each is kept here until no table under it is older.
 */
public final class Levels {
  /**
   * As the place for a compaction's tables: a new level between level 0 and the present level 1.
   */
  public static final int NEW_LEVEL = 0;

  public static final Levels EMPTY = new Levels(List.of(), 0);

  private final Run[] runs;
  private final int level0Runs;
  private final Moment flushed;

  public Levels(List<Run> runs, int level0Runs) {
    this(runs, level0Runs, new Moment(0, RangeDeletions.NONE));
  }

  /** {@code flushed} is the moment that the tables stand for. */
  Levels(List<Run> runs, int level0Runs, Moment flushed) {
    this.flushed = flushed;
    this.runs = runs.toArray(Run[]::new);
    this.level0Runs = level0Runs;
  }

  public int runCount() {
    return runs.length;
  }

  public Run run(int index) {
    return runs[index];
  }

  public List<Run> runs() {
    return List.of(runs);
  }

  public int level0Runs() {
    return level0Runs;
  }

  /** The number of the last level; 0 if there is only level 0. */
  public int depth() {
    return runs.length - level0Runs;
  }

  public int levelOf(int runIndex) {
    return Math.max(0, runIndex - level0Runs + 1);
  }

  /** The run of a level from 1 to {@link #depth()}. */
  public Run level(int level) {
    return runs[level0Runs + level - 1];
  }

  /** The runs of the levels that are deeper than {@code level}. */
  public List<Run> below(int level) {
    return runs().subList(level0Runs + level, runs.length);
  }

  /** The tables of level 0, newest first. */
  public List<TableFile> level0() {
    return Arrays.stream(runs, 0, level0Runs).map(run -> run.table(0)).toList();
  }

  public List<TableFile> tables() {
    return Arrays.stream(runs).flatMap(run -> run.tables().stream()).toList();
  }

  public long sum(ToLongFunction<TableProperties> figure) {
    return tables().stream().map(TableFile::properties).mapToLong(figure).sum();
  }

  /** Every write up to this number is in the tables. */
  public long flushedSequence() {
    return flushed.sequence();
  }

  public RangeDeletions deletions() {
    return flushed.deletions();
  }

  /** With a memtable's range deletions, and on top its table if it produced one. */
  public Levels withFlushed(List<TableFile> tables, Memtable memtable) {
    List<Run> more = new ArrayList<>(runs());
    if (!tables.isEmpty()) {
      more.add(0, new Run(tables));
    }
    RangeDeletions all = deletions();
    for (RangeDeletions.Range range : memtable.rangeDeletions().list()) {
      all = all.with(range);
    }
    return of(
        more,
        level0Runs + tables.size(),
        Math.max(flushedSequence(), memtable.lastSequence()),
        all);
  }

  /** Keeps only the range deletions that may still cover something. */
  private static Levels of(
      List<Run> runs, int level0Runs, long sequence, RangeDeletions deletions) {
    List<RangeDeletions.Range> all = deletions.list();
    List<RangeDeletions.Range> needed =
        all.stream()
            .filter(
                range ->
                    runs.stream()
                        .flatMap(
                            run -> run.overlapping(new Span(range.start(), range.end())).stream())
                        .anyMatch(
                            table ->
                                table.properties().erasedThrough() < range.sequence()
                                    && Keys.compare(table.smallest(), range.end()) < 0))
            .toList();
    // Snapshots keep the instance of their moment, so it is not copied without need.
    return new Levels(
        runs,
        level0Runs,
        new Moment(sequence, needed.size() == all.size() ? deletions : RangeDeletions.of(needed)));
  }

  /** Without {@code removed}, and with {@code added} in a level or in a {@link #NEW_LEVEL}. */
  public Levels with(Collection<TableFile> removed, Collection<TableFile> added, int level) {
    Set<TableFile> gone = Set.copyOf(removed);
    List<Run> next = new ArrayList<>();
    for (int i = 0; i < level0Runs; i++) {
      if (!gone.contains(runs[i].table(0))) {
        next.add(runs[i]);
      }
    }
    int nextLevel0Runs = next.size();
    for (int i = 0; i <= depth(); i++) {
      List<TableFile> tables = new ArrayList<>(i == 0 ? List.of() : level(i).tables());
      tables.removeIf(gone::contains);
      if (i == level) {
        tables.addAll(added);
      }
      if (!tables.isEmpty()) {
        next.add(new Run(tables));
      }
    }
    return of(next, nextLevel0Runs, flushedSequence(), deletions());
  }

  public List<TableInfo> describeTables() {
    List<TableInfo> infos = new ArrayList<>();
    for (int run = 0; run < runs.length; run++) {
      for (TableFile table : runs[run].tables()) {
        infos.add(table.describe(levelOf(run), run));
      }
    }
    return List.copyOf(infos);
  }

  public List<LevelStats> describeLevels() {
    List<LevelStats> levels = new ArrayList<>();
    levels.add(new LevelStats(0, level0Runs, level0Runs, TableFile.bytes(level0())));
    for (int i = 1; i <= depth(); i++) {
      levels.add(new LevelStats(i, 1, level(i).size(), level(i).bytes()));
    }
    return List.copyOf(levels);
  }
}
