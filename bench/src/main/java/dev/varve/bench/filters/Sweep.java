package dev.varve.bench.filters;

import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Measurement;
import dev.varve.bench.harness.Proportion;
import dev.varve.bench.report.BarChart;
import dev.varve.bench.report.Cell;
import dev.varve.bench.report.Chart;
import dev.varve.bench.report.Grid;
import dev.varve.bench.report.LineChart;
import dev.varve.bench.report.Report;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.filter.kernel.KeyHash;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Builds one store for each setting, counts and times its lookups, and collects the table and the
 * charts.
 */
final class Sweep {
  /**
   * What share of its false positives a Bloom filter with the best number of hashes keeps for each
   * further bit per key.
   */
  private static final double BLOOM_FACTOR = Math.exp(-Math.log(2) * Math.log(2));

  /** A list of probes, in a file. {@code distinct} is the share of them that repeat no other. */
  private record ProbeList(
      double absentPercent, Path file, int probes, long present, double distinct) {}

  private final Harness harness;
  private final Path scratch;
  private final long seed;
  private final int prefixBytes;
  private final boolean scans;
  private final boolean timed;
  private final int coldGets;
  private final List<ProbeList> mixes;
  private final Grid grid =
      Grid.inTwoParts(
          List.of("filter", "tree", "absent %"),
          List.of("runs", "bits/key", "filter KiB", "ns", "p99 ns"),
          List.of(
              "lookups",
              "found",
              "blocks read",
              "false positives",
              "of checks",
              "rate %",
              "from",
              "to",
              "predicted %",
              "wasted per 1,000"));
  private final BarChart times = BarChart.ofTimes("times", "Nanoseconds for each lookup");
  private final BarChart blocks =
      new BarChart("blocks", "Blocks read for 1,000 lookups", "fewer", "as many");
  private final Map<String, LineChart> wasted = new LinkedHashMap<>();

  Sweep(
      Harness harness,
      Path scratch,
      ProbePool pool,
      List<Double> absentPercents,
      int prefixBytes,
      boolean scans,
      boolean cold,
      boolean timed,
      long seed) {
    this.harness = harness;
    this.scratch = scratch;
    this.seed = seed;
    this.prefixBytes = prefixBytes;
    this.scans = scans;
    this.timed = timed;
    // Few enough that most cold gets go to a page that none before has touched.
    this.coldGets = cold ? (int) Math.max(100, Math.min(5000, pool.entries() / 1000)) : 0;
    absentPercents.forEach(pool::checkCanMix);
    this.mixes =
        absentPercents.stream()
            .distinct()
            .sorted()
            .map(percent -> writeMix(pool.mix(percent, seed), percent))
            .toList();
  }

  private ProbeList writeMix(List<Probe> probes, double percent) {
    Path file = scratch.resolve("probes-" + percent);
    Probe.write(probes, file);
    long distinct =
        probes.stream()
            .mapToLong(probe -> KeyHash.of(probe.key()) + probe.keyspace())
            .sorted()
            .distinct()
            .count();
    return new ProbeList(
        percent,
        file,
        probes.size(),
        probes.stream().filter(Probe::isPresent).count(),
        (double) distinct / probes.size());
  }

  /**
   * {@code isFirst} says that it is its engine's first store with this tree, which also gives the
   * baseline.
   */
  void measure(Source source, Setting setting, boolean isFirst) throws IOException {
    Path store = scratch.resolve("store");
    harness.say("loading " + setting.tree() + ", " + setting.label());
    if (setting.kind().isRocksDb()) {
      RocksSubject.build(store, setting, source, seed);
    } else {
      VarveSubject.build(store, setting, source, seed);
    }
    measure(
        store,
        setting.kind().isRocksDb(),
        setting.tree(),
        setting.kind().label(),
        setting.label(),
        isFirst);
    ScratchDirectory.deleteTree(store);
  }

  void measureAsStored(Path store) throws IOException {
    measure(store, false, "as stored", "as stored", "as stored", true);
  }

  private void measure(
      Path store,
      boolean rocksDb,
      String tree,
      String series,
      String label,
      boolean alsoWithoutFilters)
      throws IOException {
    for (ProbeList mix : mixes) {
      if (alsoWithoutFilters) {
        row(
            new Subject.Access(store, rocksDb, false, prefixBytes, scans),
            mix,
            tree,
            series,
            rocksDb ? "rocksdb off" : "off");
      }
      row(new Subject.Access(store, rocksDb, true, prefixBytes, scans), mix, tree, series, label);
    }
  }

  private void row(Subject.Access access, ProbeList mix, String tree, String series, String label)
      throws IOException {
    String group = tree + ", " + Cell.number(mix.absentPercent).shown() + "% absent";
    Measurement time = timed ? time(group + ", " + label, access, mix) : Measurement.of(Double.NaN);
    Subject.Counts counts;
    Subject.Shape shape;
    try (Subject subject = access.open(false, true)) {
      counts = subject.count(Probe.read(mix.file));
      shape =
          access.filters()
              ? subject.shape()
              : new Subject.Shape(subject.shape().sortedRuns(), 0, 0);
    }
    Proportion rate =
        new Proportion(
            counts.falsePositives(),
            counts.falsePositives() + counts.filterNegatives(),
            mix.distinct);
    double checksPer1000 = 1000.0 * rate.trials() / mix.probes;
    Measurement wastedReads = rate.asMeasurement().times(checksPer1000);
    grid.add(
        List.of(
            Cell.text(label),
            Cell.text(tree),
            Cell.number(mix.absentPercent),
            Cell.number(shape.sortedRuns()),
            Cell.number(shape.bitsPerKey()),
            Cell.number(shape.filterBytes() / 1024.0),
            Cell.of(time),
            Cell.number(timed ? time.note("p99") : Double.NaN),
            Cell.number(mix.probes),
            Cell.number((double) mix.present),
            Cell.number((double) counts.blocksRead()),
            Cell.number((double) rate.count()),
            Cell.number((double) rate.trials()),
            Cell.number(100 * rate.share()),
            Cell.number(100 * rate.low()),
            Cell.number(100 * rate.high()),
            Cell.number(100 * counts.predictedRate()),
            Cell.of(wastedReads)));
    if (timed) {
      times.add(group, label, time, !access.filters());
    }
    blocks.add(
        group,
        label,
        new Measurement(
            1000.0 * counts.blocksRead() / mix.probes,
            rate.trials() > 0 ? wastedReads.error() : 0,
            Map.of(),
            true),
        !access.filters());
    if (rate.trials() > 0 && shape.bitsPerKey() > 0 && mix.equals(mixes.get(mixes.size() - 1))) {
      LineChart chart =
          wasted.computeIfAbsent(
              tree,
              unused ->
                  new LineChart(
                      "wasted-reads-" + tree.replace(' ', '-'),
                      "Wasted reads for 1,000 lookups: " + group,
                      "bits per key, as stored",
                      "wasted reads for 1,000 lookups"));
      chart.add(
          series,
          shape.bitsPerKey(),
          checksPer1000 * rate.share(),
          checksPer1000 * rate.low(),
          checksPer1000 * rate.high());
      if (!scans || prefixBytes > 0) {
        chart.addCurve(
            "Bloom in theory, equal bits", bits -> checksPer1000 * Math.pow(BLOOM_FACTOR, bits));
      }
      chart.addCurve("the bound, equal bits", bits -> checksPer1000 * Math.pow(0.5, bits));
    }
  }

  private Measurement time(String step, Subject.Access access, ProbeList mix) {
    var options =
        coldGets > 0
            ? harness
                .shots(FilterBenchmark.class, "cold", 2, harness.iterations())
                .forks(harness.forks())
            : harness.timed(FilterBenchmark.class, "warm");
    return harness
        .run(
            step,
            options
                .param("directory", access.directory().toString())
                .param("probeFile", mix.file.toString())
                .param("rocksDb", Boolean.toString(access.rocksDb()))
                .param("filters", Boolean.toString(access.filters()))
                .param("prefixBytes", Integer.toString(prefixBytes))
                .param("scans", Boolean.toString(scans))
                .param("coldGets", Integer.toString(coldGets)))
        .times(1.0 / Math.max(1, coldGets));
  }

  Report report(String data) {
    return new Report(
        (scans ? "Empty prefix scans" : "Point reads") + " with and without filters",
        List.of(
            data + " Seed " + seed + ".",
            prefixBytes > 0
                ? "Each lookup is a scan of an absent prefix of " + prefixBytes + " bytes."
                : scans
                    ? "Each lookup is an empty scan, with a key that was not loaded as its prefix."
                    : "Each lookup is a get.",
            !timed
                ? "Nothing was timed."
                : coldGets > 0
                    ? "Cold: before each "
                        + coldGets
                        + " lookups the store was closed, evicted from the page cache and checked to be; reads are positional. A sample is the time of them all."
                    : "Warm: all data is in the page cache. p99 is from lookups timed one by one, and includes reading the clock.",
            "Counts are exact, from one pass over the probes apart from the timing. Every answer was checked.",
            "A check asks a table's filter about something that the table lacks. The rate is false positives over checks, from and to are its 95% Wilson interval, and a repeated probe does not narrow that. Each false positive is a wasted read.",
            "The curves are for the same bits per key in every run: 2^-bits for each check is the bound, and 0.6185^bits a Bloom filter's best. Sharing the bits out between unequal runs can beat them.",
            "\"off\" reads the first filter's files without asking their filters. A settled tree is what compaction made of puts in random order through a memtable of 2 MiB."),
        grid,
        Stream.concat(wasted.values().stream(), Stream.<Chart>of(times, blocks)).toList());
  }
}
