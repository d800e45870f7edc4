package dev.varve.bench.library;

import dev.varve.base.Printable;
import dev.varve.bench.data.Mix;
import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Measurement;
import dev.varve.bench.harness.Pace;
import dev.varve.bench.report.BarChart;
import dev.varve.bench.report.Cell;
import dev.varve.bench.report.Grid;
import dev.varve.bench.report.Report;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.UserError;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Times each filter's queries, and measures its rate. */
@Command(
    name = "library",
    description = "Measure the stand-alone filters beside Guava's and FastFilter's.",
    sortOptions = false,
    footer = {"%nExample:", "  varve bench library --keys 10000000 --rate 0.001"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class LibraryCommand implements Runnable {
  private static final int CHART_KEYS = 1_000_000;
  private static final int CHART_PROBES = 3_000_000;

  @Spec private CommandSpec spec;

  @Option(names = "--keys", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int keys = 1_000_000;

  @Option(names = "--rate", paramLabel = "RATE", description = "Default: ${DEFAULT-VALUE}.")
  private double rate = 0.01;

  @Mixin private Pace pace;

  @Override
  public void run() {
    UserError.check(keys >= 100, "--keys must be at least 100");
    UserError.check(rate >= 1e-9 && rate <= 0.5, "--rate must be from 1e-9 to 0.5");
    Grid grid =
        new Grid(
            List.of(
                "filter",
                "absent ns",
                "present ns",
                "Guava / this, absent",
                "Guava / this, present",
                "bits/key",
                "false positive %"));
    BarChart times = new BarChart("Nanoseconds for a query of an absent key");
    try (ScratchDirectory scratch = pace.begin()) {
      Harness harness = new Harness(pace, scratch.path(), spec.commandLine().getErr());
      Measurement guavaAbsent = measure(harness, Contender.GUAVA, "absent");
      Measurement guavaPresent = measure(harness, Contender.GUAVA, "present");
      for (Contender contender : Contender.values()) {
        Measurement absent =
            contender == Contender.GUAVA ? guavaAbsent : measure(harness, contender, "absent");
        Measurement present =
            contender == Contender.GUAVA ? guavaPresent : measure(harness, contender, "present");
        grid.add(
            List.of(
                Cell.text(contender.label),
                Cell.of(absent),
                Cell.of(present),
                Cell.number(guavaAbsent.score() / absent.score()),
                Cell.number(guavaPresent.score() / present.score()),
                Cell.number(absent.note("bitsPerKey")),
                Cell.number(100 * absent.note("rate"))));
        times.add(contender.label, absent.score(), contender.type != null);
      }
      harness.say("rates");
    }
    List<String> method =
        List.of(
            String.format(
                Locale.ROOT,
                "%,d random 64-bit keys, a rate of %s asked for. Times include hashing.",
                keys,
                Printable.percent(rate)),
            "FastFilter takes no rate: its Bloom filters get the bits per key of Varve's.");
    new Report("Filters beside Guava and FastFilter", method, grid, List.of(times, rates()))
        .publish(pace.out(), "library", spec);
  }

  private Measurement measure(Harness harness, Contender contender, String method) {
    return harness.run(
        contender.label + ", " + method,
        harness
            .timed(QueryBenchmark.class, method)
            .param("contender", contender.name())
            .param("keys", Integer.toString(keys))
            .param("rate", Double.toString(rate)));
  }

  private BarChart rates() {
    BarChart chart = new BarChart("False positives in percent: measured, and predicted in grey");
    long[] held = QueryBenchmark.keys(Math.min(keys, CHART_KEYS));
    for (Contender contender :
        Arrays.stream(Contender.values()).filter(each -> each.type != null).toList()) {
      for (double asked : new double[] {0.01, 0.001}) {
        Contender.Built built = contender.build(held, asked);
        long maybes =
            LongStream.range(-CHART_PROBES, 0).map(Mix::of).filter(built.mightContain()).count();
        chart.add(
            contender.label + ", " + Printable.percent(asked) + " asked",
            100.0 * maybes / CHART_PROBES,
            true);
        chart.add("", 100 * built.predictedRate(), false);
      }
    }
    return chart;
  }
}
