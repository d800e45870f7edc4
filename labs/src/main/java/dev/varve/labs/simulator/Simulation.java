package dev.varve.labs.simulator;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Codecs;
import dev.varve.base.KeySpan;
import dev.varve.policy.Plan;
import dev.varve.policy.Run;
import dev.varve.policy.Slices;
import dev.varve.policy.TableStats;
import dev.varve.policy.TreeStats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A store of numbers in place of files. Keys are spread evenly, so a table is only a range of keys
 * and the share of them that it has, and a terabyte takes a minute or so. Compaction takes no time:
 * after each flush the policy is asked until it has nothing to do.
 */
public final class Simulation {
  /** Chooses the next merge. Its output goes to the run at {@link Plan#to}. */
  public interface Policy {
    Optional<Plan> pick(TreeStats tree);

    /** Where a flush of this size ends its tables. */
    default List<byte[]> cutsForFlush(TreeStats tree, long bytes) {
      return List.of();
    }
  }

  /**
   * What is done to the store.
   *
   * @param keyBytes the size of the store if it had every key; far more than is put if none repeats
   * @param readsPerByte how many gets come for each byte that is put
   */
  public record Workload(long putBytes, long memtableBytes, double keyBytes, double readsPerByte) {}

  /**
   * What it cost.
   *
   * @param writes the bytes that compaction wrote for each byte flushed
   * @param meanRuns the runs that a get may visit, over the second half of the workload
   * @param peakSpace the most disk in use over the live data, in that half
   */
  public record Result(double writes, double meanRuns, int mostRuns, double peakSpace) {}

  private static final long KEYS = 1L << 40;
  private static final int LEVELS = 6;

  /** Tables grow with the store, since each flush looks at all of them. A slice still has many. */
  private static final int TABLES_PER_STORE = 128;

  /** A get that misses a table touches one cache line of its filter. */
  private static final int BYTES_PER_MISS = 64;

  /** The keys from {@code start} up to {@code end}, of which it has the share {@code density}. */
  private static final class Table {
    final long start;
    final long end;
    final double density;
    final KeySpan span;
    double readBytes;

    Table(long start, long end, double density) {
      this.start = start;
      this.end = end;
      this.density = density;
      this.span = new KeySpan(Codecs.LONG.encode(start), Codecs.LONG.encode(end));
    }
  }

  private final Workload workload;
  private final Policy policy;

  /** The tables by their run's position, and then by their start. */
  private final NavigableMap<Long, NavigableMap<Long, Table>> runs = new TreeMap<>();

  private double flushedBytes;
  private double compactedBytes;
  private double liveDensity;
  private double peakSpace;
  private long flushes;

  public Simulation(Workload workload, Policy policy) {
    this.workload = workload;
    this.policy = policy;
  }

  public Result run() {
    long count = Math.max(2, workload.putBytes / workload.memtableBytes);
    double runsSum = 0;
    int mostRuns = 0;
    for (long i = 0; i < count; i++) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException("interrupted");
      }
      peakSpace = i == count / 2 ? 0 : peakSpace;
      flush(workload.memtableBytes);
      read(workload.readsPerByte * workload.memtableBytes);
      int depth = (int) runs.values().stream().filter(run -> at(run, KEYS / 3) != null).count();
      runsSum += i >= count / 2 ? depth : 0;
      mostRuns = Math.max(mostRuns, depth);
    }
    return new Result(
        compactedBytes / flushedBytes, runsSum / (count - count / 2), mostRuns, peakSpace);
  }

  /** Puts this many bytes of random keys, flushes them, and lets the policy work. */
  public void flush(long bytes) {
    double density = -Math.expm1(-bytes / workload.keyBytes);
    liveDensity += density * (1 - liveDensity);
    KeySpan all = new Table(0, KEYS, 0).span;
    for (KeySpan part : Slices.between(all, policy.cutsForFlush(tree(), bytes))) {
      add(
          -flushes - 1,
          new Table(Codecs.LONG.decode(part.start()), Codecs.LONG.decode(part.end()), density));
    }
    flushes++;
    flushedBytes += density * workload.keyBytes;
    compact();
  }

  /** Gets keys that are absent, so that each visits every run, and lets the policy work. */
  public void read(double gets) {
    if (gets > 0) {
      tables()
          .forEach(
              table -> table.readBytes += gets * BYTES_PER_MISS * (table.end - table.start) / KEYS);
      compact();
    }
  }

  private void compact() {
    notePeak(0);
    for (Optional<Plan> plan = policy.pick(tree()); plan.isPresent(); plan = policy.pick(tree())) {
      carryOut(plan.get());
    }
  }

  private void carryOut(Plan plan) {
    List<NavigableMap<Long, Table>> inputs = new ArrayList<>();
    for (List<TableStats> run : plan.inputs()) {
      NavigableMap<Long, Table> taken = new TreeMap<>();
      for (TableStats table : run) {
        long start = Codecs.LONG.decode(table.span().start());
        taken.put(start, requireNonNull(requireNonNull(runs.get(table.number())).remove(start)));
      }
      inputs.add(taken);
    }
    runs.values().removeIf(Map::isEmpty);
    if (plan.kind() == Plan.Kind.MOVE) {
      inputs.forEach(run -> run.values().forEach(table -> add(plan.to(), table)));
      return;
    }
    double written = 0;
    for (KeySpan part : Slices.between(plan.span(), plan.cuts())) {
      written +=
          write(plan, inputs, Codecs.LONG.decode(part.start()), Codecs.LONG.decode(part.end()));
    }
    compactedBytes += written;
    notePeak(
        inputs.stream().flatMap(run -> run.values().stream()).mapToDouble(this::bytesOf).sum());
  }

  /** Writes the merged keys of a range as tables, and returns their size. */
  private double write(Plan plan, List<NavigableMap<Long, Table>> inputs, long start, long end) {
    double tableBytes =
        Math.max(workload.memtableBytes / 2.0, liveDensity * workload.keyBytes / TABLES_PER_STORE);
    double written = 0;
    for (long from = start; from < end; ) {
      double bytesPerKey = densityOf(plan, inputs, from) * workload.keyBytes / KEYS;
      long to = from + (long) Math.min((double) (end - from), Math.ceil(tableBytes / bytesPerKey));
      Table table = new Table(from, to, meanDensityOf(plan, inputs, from, to));
      add(plan.to(), table);
      written += bytesOf(table);
      from = to;
    }
    return written;
  }

  private double meanDensityOf(
      Plan plan, List<NavigableMap<Long, Table>> inputs, long start, long end) {
    NavigableSet<Long> steps = new TreeSet<>(List.of(start, end));
    for (NavigableMap<Long, Table> run : inputs) {
      for (Table table :
          run.subMap(Objects.requireNonNullElse(run.floorKey(start), start), end).values()) {
        steps.addAll(List.of(table.start, table.end));
      }
    }
    double sum = 0;
    for (long from : steps.subSet(start, end)) {
      sum += densityOf(plan, inputs, from) * (requireNonNull(steps.higher(from)) - from);
    }
    return sum / (end - start);
  }

  private double densityOf(Plan plan, List<NavigableMap<Long, Table>> inputs, long key) {
    boolean withLookups = plan.kind() == Plan.Kind.MERGE_WITH_LOOKUPS;
    return union(inputs, key)
        * (withLookups ? 1 - union(runs.headMap(plan.from()).values(), key) : 1);
  }

  /** The share of the keys around this one that any of the runs has. */
  private static double union(Collection<NavigableMap<Long, Table>> some, long key) {
    double density = 0;
    for (NavigableMap<Long, Table> run : some) {
      Table table = at(run, key);
      density += table == null ? 0 : table.density * (1 - density);
    }
    return density;
  }

  private static @Nullable Table at(NavigableMap<Long, Table> run, long key) {
    Map.Entry<Long, Table> before = run.floorEntry(key);
    return before != null && key < before.getValue().end ? before.getValue() : null;
  }

  private void add(long position, Table table) {
    runs.computeIfAbsent(position, unused -> new TreeMap<>()).put(table.start, table);
  }

  private Stream<Table> tables() {
    return runs.values().stream().flatMap(run -> run.values().stream());
  }

  private double bytesOf(Table table) {
    return table.density * workload.keyBytes * (table.end - table.start) / KEYS;
  }

  private void notePeak(double replacedBytes) {
    peakSpace =
        Math.max(
            peakSpace,
            (tables().mapToDouble(this::bytesOf).sum() + replacedBytes)
                / (liveDensity * workload.keyBytes));
  }

  /** Each table has its run's position for a number. */
  private TreeStats tree() {
    NavigableSet<Long> positions = new TreeSet<>(runs.keySet());
    LongStream.rangeClosed(1, LEVELS).forEach(positions::add);
    List<Run> all = new ArrayList<>();
    for (long position : positions) {
      Collection<NavigableMap<Long, Table>> newer = runs.headMap(position).values();
      List<TableStats> tables = new ArrayList<>();
      for (Table table : runs.getOrDefault(position, new TreeMap<>()).values()) {
        long bytes = (long) bytesOf(table);
        long shadowed =
            liveDensity < 1e-3 ? 0 : (long) (bytes * union(newer, (table.start + table.end) / 2));
        List<TableStats.Dead> dead =
            shadowed == 0
                ? List.of()
                : List.of(new TableStats.Dead(TableStats.Cause.SHADOWED, shadowed, 0));
        tables.add(
            new TableStats(
                position, table.span, bytes, dead, (long) table.readBytes, false, false, false));
      }
      all.add(new Run(position, tables));
    }
    return new TreeStats(all, List.of(), workload.memtableBytes, Long.MAX_VALUE, false);
  }

  public double flushedBytes() {
    return flushedBytes;
  }

  public double compactedBytes() {
    return compactedBytes;
  }

  public double storedBytes() {
    return tables().mapToDouble(this::bytesOf).sum();
  }
}
