package dev.varve.bench.filters;

import dev.varve.Inspector;
import dev.varve.Varve;
import dev.varve.VarveBuilder;
import dev.varve.api.Durability;
import dev.varve.api.FileAccess;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Stats;
import dev.varve.api.Step;
import dev.varve.api.StoreAccess;
import dev.varve.api.StoreReader;
import dev.varve.api.TableInfo;
import dev.varve.api.Verdict;
import dev.varve.disk.LocalDisk;
import dev.varve.task.SteppedScheduler;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Varve without its row cache, so that every read of a block is a real one. */
final class VarveSubject implements Subject {
  private static final int EXPLAINED = 5_000;

  private final Varve db;
  private final List<StoreReader> keyspaces;
  private final boolean scans;

  VarveSubject(Access access, boolean cold) {
    db =
        Varve.builder()
            .readOnly()
            .withoutRowCache()
            .fileAccess(cold ? FileAccess.POSITIONAL : FileAccess.AUTO)
            .open(access.directory());
    keyspaces =
        keyspacesOf(db).stream()
            .map(keyspace -> access.filters() ? keyspace : keyspace.withoutFilters())
            .toList();
    scans = access.scans();
  }

  /** The store's own keys first, and then by name. */
  static List<StoreAccess> keyspacesOf(Varve db) {
    return Stream.<StoreAccess>concat(Stream.of(db), db.keyspaces().stream().map(db::keyspace))
        .toList();
  }

  /** Background work runs between the puts and to its end, so one seed always gives one tree. */
  static void build(Path directory, Setting setting, Source source, long seed) {
    VarveBuilder settings =
        Varve.builder()
            .durability(Durability.UNLOGGED)
            .memtableBytes(setting.memtableBytes())
            .filter(setting.policy());
    SteppedScheduler scheduler = new SteppedScheduler();
    try (Varve db =
        Inspector.open(
            setting.runs() == Setting.SETTLED ? settings : settings.manualCompaction(),
            directory,
            new LocalDisk(),
            scheduler)) {
      IntStream.range(1, source.keyspaces())
          .forEach(number -> db.keyspace("keyspace " + (1_000_000_000 + number)));
      List<StoreAccess> keyspaces = keyspacesOf(db);
      setting.fill(
          source,
          seed,
          (key, value) -> {
            keyspaces.get(key.keyspace()).put(key.bytes(), value);
            while (scheduler.readyTasks() > 0) {
              scheduler.step();
            }
          },
          db::flush);
      if (setting.runs() == 1 && db.stats().sortedRuns() > 1) {
        db.compact();
      }
      db.awaitIdle();
    }
  }

  @Override
  public void ask(Probe probe) {
    StoreReader reader = keyspaces.get(probe.keyspace());
    if (!scans) {
      probe.check(reader.get(probe.key()));
      return;
    }
    try (Scan scan = reader.scan(KeyRange.prefix(probe.key()))) {
      scan.forEach(entry -> probe.check(entry.value()));
    }
  }

  @Override
  public Counts count(Probe[] probes) {
    Stats before = db.stats();
    Arrays.stream(probes).forEach(this::ask);
    Stats gets = db.stats().minus(before);
    // The mean over the filters that the probes really ask about something that they lack.
    double predicted =
        tableSteps(Arrays.stream(probes).limit(EXPLAINED))
            .filter(
                step ->
                    step.verdict() == Verdict.FILTERED || step.verdict() == Verdict.FALSE_POSITIVE)
            .mapToDouble(
                step ->
                    step.askedRangeFilter()
                        ? step.table().rangeFilterRate()
                        : step.table().predictedRate())
            .average()
            .orElse(Double.NaN);
    if (!scans) {
      return new Counts(gets.blocksRead(), gets.falsePositives(), gets.filterSkips(), predicted);
    }
    Map<Verdict, Long> verdicts =
        tableSteps(Arrays.stream(probes))
            .collect(Collectors.groupingBy(Step::verdict, Collectors.counting()));
    return new Counts(
        gets.blocksRead(),
        verdicts.getOrDefault(Verdict.FALSE_POSITIVE, 0L),
        verdicts.getOrDefault(Verdict.FILTERED, 0L),
        predicted);
  }

  private Stream<Step.InTable> tableSteps(Stream<Probe> probes) {
    return probes
        .flatMap(
            probe -> {
              StoreReader reader = keyspaces.get(probe.keyspace());
              return (scans
                      ? reader.explain(KeyRange.prefix(probe.key())).steps()
                      : reader.explain(probe.key()).steps())
                  .stream();
            })
        .filter(Step.InTable.class::isInstance)
        .map(Step.InTable.class::cast);
  }

  @Override
  public Shape shape() {
    Stats stats = db.stats();
    if (scans && stats.rangeFilterBytes() > 0) {
      long keys = db.tables().stream().mapToLong(TableInfo::keys).sum();
      return new Shape(
          stats.sortedRuns(), stats.rangeFilterBytes(), 8.0 * stats.rangeFilterBytes() / keys);
    }
    long keys =
        new Inspector(db)
            .tables().stream().mapToLong(table -> table.properties().filterKeys()).sum();
    return new Shape(stats.sortedRuns(), stats.filterBytes(), 8.0 * stats.filterBytes() / keys);
  }

  @Override
  public void readAll() {
    keyspaces.forEach(keyspace -> keyspace.scan(KeyRange.all()).forEach(entry -> {}));
  }

  @Override
  public void close() {
    db.close();
  }
}
