package dev.varve.bench.library;

import static java.util.Objects.requireNonNull;

import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Measurement;
import dev.varve.bench.harness.Pace;
import dev.varve.bench.harness.Proportion;
import dev.varve.bench.report.BarChart;
import dev.varve.bench.report.Cell;
import dev.varve.bench.report.Grid;
import dev.varve.bench.report.Report;
import dev.varve.bench.report.ResultDirectory;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.UserError;
import dev.varve.util.Printable;
import java.util.List;
import java.util.Locale;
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
  private static final int PROBES = 5_000_000;

  @Spec private CommandSpec spec;

  @Option(names = "--keys", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int keys = 1_000_000;

  @Option(names = "--rate", paramLabel = "RATE", description = "Default: ${DEFAULT-VALUE}.")
  private double rate = 0.01;

  @Mixin private Pace pace;

  private final Grid grid =
      new Grid(
          List.of(
              "filter",
              "absent ns",
              "present ns",
              "absent ns, many at once",
              "baseline / this, absent",
              "baseline / this, present",
              "bits/key",
              "false positive %",
              "predicted %"));
  private final BarChart times =
      BarChart.ofTimes("times", "Nanoseconds for a query of an absent key");
  private final BarChart rates =
      new BarChart("rates", "False positives in percent", "fewer", "as many");

  @Override
  public void run() {
    UserError.check(keys >= 100, "--keys must be at least 100");
    UserError.check(rate >= 1e-9 && rate <= 0.5, "--rate must be from 1e-9 to 0.5");
    List<String> method =
        List.of(
            String.format(
                Locale.ROOT,
                "%,d random 64-bit keys, a rate of %s asked for. Times include hashing. Rates are counted over %,d absent keys.",
                keys,
                Printable.percent(rate),
                PROBES),
            "A row's baseline is the nearest filter of another library above it.",
            "FastFilter takes no rate. Each of its filters is followed by Varve's, built for the rate that it was measured to have.");
    try (ScratchDirectory scratch = pace.begin()) {
      Harness harness = new Harness(pace, scratch.path(), spec.commandLine().getErr());
      new ResultDirectory(
              spec,
              pace.out(),
              harness,
              () ->
                  new Report(
                      "Filters beside Guava and FastFilter", method, grid, List.of(times, rates)))
          .record(() -> measureAll(harness));
    }
  }

  private record Row(Contender contender, Measurement absent, Measurement present, double rate) {}

  private void measureAll(Harness harness) {
    Row baseline = null;
    for (Contender contender : Contender.values()) {
      boolean ours = contender.type != null;
      double asked =
          ours && baseline != null && baseline.contender != Contender.GUAVA
              ? Math.max(1e-9, Math.min(0.5, baseline.rate))
              : rate;
      Contender.Built built = contender.build(QueryBenchmark.keys(keys), asked);
      Proportion wrong = built.falsePositives(PROBES);
      Row row =
          new Row(
              contender,
              measure(harness, contender, "absent", asked),
              measure(harness, contender, "present", asked),
              wrong.share());
      Measurement many =
          ours ? measure(harness, contender, "many", asked) : Measurement.of(Double.NaN);
      baseline = ours ? requireNonNull(baseline) : row;
      Measurement percent = wrong.asMeasurement().times(100);
      double predicted = built.ours() == null ? Double.NaN : 100 * built.ours().currentRate();
      grid.add(
          List.of(
              Cell.text(contender.label),
              Cell.of(row.absent),
              Cell.of(row.present),
              Cell.of(many),
              Cell.of(baseline.absent.over(row.absent)),
              Cell.of(baseline.present.over(row.present)),
              Cell.number((double) built.bits() / keys),
              Cell.of(percent),
              Cell.number(predicted)));
      times.add("Beside " + baseline.contender.label, contender.label, row.absent, !ours);
      if (ours && baseline.contender == Contender.GUAVA) {
        rates.add(contender.label, "predicted", Measurement.of(predicted), true);
        rates.add(contender.label, "measured", percent, false);
      }
    }
  }

  private Measurement measure(Harness harness, Contender contender, String method, double asked) {
    return harness.run(
        contender.label + ", " + method,
        harness
            .timed(QueryBenchmark.class, method)
            .param("contender", contender.name())
            .param("keys", Integer.toString(keys))
            .param("rate", Double.toString(asked)));
  }
}
