package dev.varve.bench.filters;

import dev.varve.Varve;
import dev.varve.VarveBuilder;
import dev.varve.api.Durability;
import dev.varve.api.FilterPolicy;
import dev.varve.bench.data.Mix;
import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Measurement;
import dev.varve.bench.report.BarChart;
import dev.varve.bench.report.Cell;
import dev.varve.bench.report.Grid;
import dev.varve.bench.report.Report;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.filter.kernel.KeyHash;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Builds one store for each setting, measures it, and collects the table and the charts. */
final class Sweep {
  private final Harness harness;
  private final Path scratch;
  private final List<Double> absentPercents;
  private final int coldGets;
  private final Grid grid =
      new Grid(
          List.of(
              "filter",
              "runs",
              "absent %",
              "ns/get",
              "p99 ns",
              "hit %",
              "blocks/get",
              "filter KiB",
              "false positive %",
              "predicted %"));
  private final BarChart times = new BarChart("Nanoseconds for each get");
  private final BarChart blocks = new BarChart("Blocks read for each get");
  private final BarChart rates =
      new BarChart("False positives in percent: measured, and predicted in grey");
  private int done;

  Sweep(Harness harness, Path scratch, ProbePool pool, List<Double> absentPercents, boolean cold) {
    this.harness = harness;
    this.scratch = scratch;
    this.absentPercents = absentPercents;
    // Few enough that most cold gets go to a page that none before has touched.
    this.coldGets = cold ? (int) Math.max(100, Math.min(5000, pool.entries() / 1000)) : 0;
    absentPercents.forEach(pool::checkCanMix);
    absentPercents.forEach(percent -> Probe.write(pool.mix(percent), probeFile(percent)));
  }

  private Path probeFile(double percent) {
    return scratch.resolve("probes-" + percent);
  }

  /** Deals the entries out to overlapping runs of equal size, once for each policy. */
  void measure(Source source, int runs, List<FilterPolicy> policies) {
    Path store = scratch.resolve("store");
    for (FilterPolicy policy : policies) {
      String label =
          policy.type().name().toLowerCase(Locale.ROOT)
              + " "
              + Cell.number(policy.bitsPerKey()).shown();
      harness.say("loading " + runs + " runs, " + label);
      VarveBuilder settings =
          Varve.builder().durability(Durability.UNLOGGED).manualCompaction().filter(policy);
      try (Varve db =
          settings
              .memtableBytes(Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 6))
              .open(store)) {
        for (int run = 0; run < runs; run++) {
          loadRun(db, source, run, runs);
        }
        if (runs == 1 && db.stats().sortedRuns() > 1) {
          db.compact();
        }
      }
      measure(store, label, policy.equals(policies.get(0)));
      ScratchDirectory.deleteTree(store);
    }
  }

  private static void loadRun(Varve db, Source source, int run, int runs) {
    source.forEach(
        (key, value) -> {
          if (Math.floorMod(Mix.of(KeyHash.of(key)), runs) == run) {
            db.put(key, value);
          }
        });
    db.flush();
  }

  /** Measures a closed store. */
  void measure(Path store, String label, boolean alsoWithoutFilters) {
    for (double percent : absentPercents) {
      if (alsoWithoutFilters) {
        row(store, "off", false, percent);
      }
      row(store, label, true, percent);
    }
  }

  private void row(Path store, String label, boolean filters, double percent) {
    var options =
        coldGets > 0
            ? harness.shots(FilterBenchmark.class, "cold", 2, harness.iterations())
            : harness.timed(FilterBenchmark.class, "warm");
    String absent = Cell.number(percent).shown() + "% absent";
    Measurement get =
        harness
            .run(
                "measurement " + ++done + ": " + label + ", " + absent,
                options
                    .param("directory", store.toString())
                    .param("probeFile", probeFile(percent).toString())
                    .param("filters", Boolean.toString(filters))
                    .param("coldGets", Integer.toString(coldGets)))
            .times(1.0 / Math.max(1, coldGets));
    grid.add(
        List.of(
            Cell.text(label),
            Cell.number(get.note("runs")),
            Cell.number(percent),
            Cell.of(get),
            Cell.number(get.note("p99")),
            Cell.number(100 * get.note("hits")),
            Cell.number(get.note("blocks")),
            Cell.number(get.note("filterBytes") / 1024),
            Cell.number(100 * get.note("measured")),
            Cell.number(100 * get.note("predicted"))));
    long runs = Math.round(get.note("runs"));
    String name = runs + (runs == 1 ? " run, " : " runs, ") + absent + ", " + label;
    times.add(name, get.score(), filters);
    blocks.add(name, get.note("blocks"), filters);
    if (!Double.isNaN(get.note("measured") + get.note("predicted"))
        && percent == Collections.max(absentPercents)) {
      rates.add(name, 100 * get.note("measured"), true);
      rates.add("", 100 * get.note("predicted"), false);
    }
  }

  Report report(String data) {
    return new Report(
        "Point reads with and without filters",
        List.of(
            data,
            coldGets > 0
                ? "Cold: before each "
                    + coldGets
                    + " gets the store was closed, evicted from the page cache and checked to be; reads are positional."
                : "Warm: all data is in the page cache. p99 is from gets timed one by one, and includes reading the clock.",
            "\"off\" reads the first filter's files without asking their filters. Every answer was checked."),
        grid,
        List.of(times, blocks, rates));
  }
}
