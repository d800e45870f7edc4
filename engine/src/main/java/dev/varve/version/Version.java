package dev.varve.version;

import dev.varve.api.LevelStats;
import dev.varve.api.TableInfo;
import dev.varve.base.BlobReference;
import dev.varve.base.RangeTombstones;
import dev.varve.manifest.VersionEdit;
import dev.varve.sstable.TableProperties;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a store at one moment. Immutable, apart from its count of references.
 *
 * <p>Level 0 has any number of sorted runs, which may overlap: one for each flush or ingestion, and
 * those of merges that found no level free. Every deeper level is one sorted run. A merge puts its
 * output as deep as it can, so the levels fill from the bottom.
 *
 * <p>The invariant that reads rely on: of two versions of a key, the newer is never in the later of
 * the {@link #runs()}. A range tombstone counts as a version of each key that it covers.
 */
public final class Version {
  private static final int DEFAULT_LAST_LEVEL = 6;

  /** Level 0 at index 0 is a placeholder: its tables are the first of {@link #runs}. */
  private final SortedRun[] levels;

  private final SortedRun[] runs;
  private final int[] levelOfRun;
  private final int level0Runs;
  private final long flushedSequence;
  private final boolean hasRangeTombstones;
  private final long longestValue;

  /** Worked out when it is first asked for. */
  private volatile @Nullable List<BlobFileUsage> blobFiles;

  /** Counts the versions of one opening of the store. */
  final long number;

  /**
   * One reference for each reader, and one while it is current. Its tables are kept until this is
   * 0.
   */
  final AtomicInteger references = new AtomicInteger(1);

  private Version(long number, List<SortedRun> level0, SortedRun[] levels, long flushedSequence) {
    this.number = number;
    this.levels = levels;
    this.level0Runs = level0.size();
    this.flushedSequence = flushedSequence;
    int[] used =
        IntStream.range(1, levels.length).filter(level -> !levels[level].isEmpty()).toArray();
    this.runs =
        Stream.concat(level0.stream(), Arrays.stream(used).mapToObj(level -> levels[level]))
            .toArray(SortedRun[]::new);
    this.levelOfRun =
        IntStream.concat(IntStream.generate(() -> 0).limit(level0Runs), Arrays.stream(used))
            .toArray();
    this.longestValue = Arrays.stream(runs).mapToLong(SortedRun::longestValue).sum();
    this.hasRangeTombstones =
        Arrays.stream(runs).anyMatch(run -> run.rangeTombstones() != RangeTombstones.NONE);
  }

  /** A version with these tables in each level. */
  public static Version of(Map<Integer, List<TableFile>> tables, long flushedSequence) {
    return of(0, tables, flushedSequence);
  }

  /** The next version, given as a whole. */
  public Version replacedBy(Map<Integer, List<TableFile>> tables, long newFlushedSequence) {
    return of(number + 1, tables, newFlushedSequence);
  }

  private static Version of(
      long number, Map<Integer, List<TableFile>> tables, long flushedSequence) {
    int lastLevel = tables.keySet().stream().reduce(DEFAULT_LAST_LEVEL, Math::max);
    SortedRun[] levels = new SortedRun[lastLevel + 1];
    Arrays.setAll(
        levels,
        level ->
            level == 0 ? SortedRun.EMPTY : new SortedRun(tables.getOrDefault(level, List.of())));
    return new Version(
        number,
        runsOfLevel0(List.of(), tables.getOrDefault(0, List.of())),
        levels,
        flushedSequence);
  }

  /** The next version: without {@code removed}, and with {@code added} in a level. */
  public Version with(
      Collection<TableFile> removed,
      Collection<TableFile> added,
      int level,
      long newFlushedSequence) {
    Set<TableFile> gone = Set.copyOf(removed);
    SortedRun[] next = levels.clone();
    for (int i = 1; i < next.length; i++) {
      SortedRun old = levels[i];
      if (i == level
          || gone.stream().anyMatch(table -> old.overlapping(table.span()).contains(table))) {
        List<TableFile> tables = new ArrayList<>(old.tables());
        tables.removeIf(gone::contains);
        tables.addAll(i == level ? added : List.of());
        next[i] = new SortedRun(tables);
      }
    }
    List<SortedRun> kept = new ArrayList<>();
    List<TableFile> regrouped = new ArrayList<>(level == 0 ? added : List.of());
    for (SortedRun run : runs().subList(0, level0Runs)) {
      long epoch = run.table(0).epoch();
      if (run.tables().stream().noneMatch(gone::contains)
          && (level != 0 || added.stream().noneMatch(table -> table.epoch() == epoch))) {
        kept.add(run);
      } else {
        run.tables().stream().filter(table -> !gone.contains(table)).forEach(regrouped::add);
      }
    }
    return new Version(number + 1, runsOfLevel0(kept, regrouped), next, newFlushedSequence);
  }

  /** The tables with one epoch are one run. */
  private static List<SortedRun> runsOfLevel0(List<SortedRun> kept, Collection<TableFile> added) {
    return Stream.concat(
            kept.stream(),
            added.stream().collect(Collectors.groupingBy(TableFile::epoch)).values().stream()
                .map(SortedRun::new))
        .sorted(Comparator.comparingLong(run -> -run.table(0).epoch()))
        .toList();
  }

  /** The sorted runs from newest to oldest: the order in which a lookup visits them. */
  public List<SortedRun> runs() {
    return List.of(runs);
  }

  public int runCount() {
    return runs.length;
  }

  public SortedRun run(int index) {
    return runs[index];
  }

  public int levelOf(int runIndex) {
    return levelOfRun[runIndex];
  }

  /** A run's place from newest to oldest: minus its epoch in level 0, and else its level. */
  public long positionOf(int runIndex) {
    return runIndex < level0Runs ? -runs[runIndex].table(0).epoch() : levelOfRun[runIndex];
  }

  /** The runs that are older than this position. */
  public List<SortedRun> below(long position) {
    return IntStream.range(0, runs.length)
        .filter(run -> positionOf(run) > position)
        .mapToObj(this::run)
        .toList();
  }

  public int level0Runs() {
    return level0Runs;
  }

  /** The tables of level 0, newest first. */
  public List<TableFile> level0() {
    return Arrays.stream(runs, 0, level0Runs).flatMap(run -> run.tables().stream()).toList();
  }

  public int lastLevel() {
    return levels.length - 1;
  }

  /** A level from 1 to the last. It may be empty. */
  public SortedRun level(int level) {
    return levels[level];
  }

  public List<TableFile> tables() {
    return Arrays.stream(runs).flatMap(run -> run.tables().stream()).toList();
  }

  public long bytes() {
    return Arrays.stream(runs).mapToLong(SortedRun::bytes).sum();
  }

  public long sum(ToLongFunction<TableProperties> figure) {
    return tables().stream().map(TableFile::properties).mapToLong(figure).sum();
  }

  /** The blob files that its tables refer to, in order of number. */
  public List<BlobFileUsage> blobFiles() {
    List<BlobFileUsage> known = blobFiles;
    if (known == null) {
      Map<Long, BlobFileUsage> byNumber = new TreeMap<>();
      for (TableFile table : tables()) {
        for (TableProperties.BlobUse use : table.properties().blobs()) {
          byNumber.merge(
              use.file().number(),
              new BlobFileUsage(use.file(), use.bytes()),
              (a, b) -> new BlobFileUsage(a.file(), a.liveBytes() + b.liveBytes()));
        }
      }
      known = List.copyOf(byNumber.values());
      blobFiles = known;
    }
    return known;
  }

  /** Reads a value that one of its tables refers to. The caller must hold a reference. */
  public byte[] readBlob(BlobReference reference) {
    return runs[0].table(0).blobs().read(reference);
  }

  /** Every write up to this number is in the tables. */
  public long flushedSequence() {
    return flushedSequence;
  }

  /** No value is longer than this, though it can have pieces in every run. */
  public long longestValue() {
    return longestValue;
  }

  public boolean hasRangeTombstones() {
    return hasRangeTombstones;
  }

  /** Applies a function to each table with its run's index, in the order of the runs. */
  private <T> List<T> mapTables(BiFunction<TableFile, Integer, T> function) {
    return IntStream.range(0, runs.length)
        .boxed()
        .flatMap(run -> runs[run].tables().stream().map(table -> function.apply(table, run)))
        .toList();
  }

  /** Every table as the manifest lists it. */
  public List<VersionEdit.TableEntry> entries() {
    return mapTables((table, run) -> table.entry(levelOf(run)));
  }

  public List<TableInfo> describeTables() {
    return mapTables((table, run) -> table.describe(levelOf(run), run));
  }

  /** Level 0, and each deeper level that is in use. */
  public List<LevelStats> describeLevels() {
    List<LevelStats> stats = new ArrayList<>();
    stats.add(new LevelStats(0, level0Runs, level0().size(), TableFile.totalBytes(level0())));
    for (int run = level0Runs; run < runs.length; run++) {
      stats.add(new LevelStats(levelOf(run), 1, runs[run].size(), runs[run].bytes()));
    }
    return List.copyOf(stats);
  }
}
