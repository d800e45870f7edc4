package dev.varve.cli.simulator;

import dev.varve.cli.io.Quantities;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.labs.simulator.Policies;
import dev.varve.labs.simulator.Simulation;
import dev.varve.util.Printable;
import java.io.PrintWriter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs one workload under each of the {@link Policies}, and prints what it cost. */
@Command(
    name = "simulate",
    description = "Compare compaction policies on a model of a store, with no disk.",
    sortOptions = false,
    footer = {
      "%nColumns:",
      "  compacted   bytes that compaction wrote for each byte flushed",
      "  mean runs   runs that a get may visit, in the second half of the workload",
      "  most runs   the same at its highest, over all of the workload",
      "  peak space  the most disk in use for each live byte, in the second half",
      "%nExamples:",
      "  varve simulate --reads 10",
      "  varve simulate --put 64GiB --keys 8GiB",
      "  varve simulate --put 1TiB --memtable 1GiB"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class SimulateCommand implements Runnable {
  private static final String ROW = "%-9s %10s %10s %10s %11s%n";
  private static final int BYTES_PER_PUT = 100;
  private static final long LEAST_MEMTABLE_BYTES = 4 << 10;

  /** A flush takes a millisecond or a few, so this many take a minute or a few. */
  private static final long MOST_FLUSHES = 1 << 15;

  /** With this many times more keys than are put, next to none repeats. */
  private static final double SPARSE = 1e6;

  @Spec private CommandSpec spec;

  @Option(
      names = "--put",
      paramLabel = "SIZE",
      converter = Quantities.Size.class,
      description = "How much is put, in random order. Default: 64GiB.")
  private long putBytes = 64L << 30;

  @Option(
      names = "--memtable",
      paramLabel = "SIZE",
      converter = Quantities.Size.class,
      description = "The size of a flush. Default: 64MiB.")
  private long memtableBytes = 64L << 20;

  @Option(
      names = "--keys",
      paramLabel = "SIZE",
      converter = Quantities.Size.class,
      description =
          "The size of the store if it had every key. The smaller it is, the more puts overwrite. Default: no key repeats.")
  private @Nullable Long keyBytes;

  @Option(
      names = "--reads",
      paramLabel = "N",
      description = "Gets of absent keys for each put of 100 bytes, as in 0.1 or 20. Default: 0.")
  private double getsPerPut;

  public SimulateCommand() {}

  @Override
  public void run() {
    Simulation.Workload workload = workload();
    PrintWriter out = spec.commandLine().getOut();
    out.printf(ROW, "policy", "compacted", "mean runs", "most runs", "peak space");
    for (Policies policy : Policies.values()) {
      Simulation.Result result = new Simulation(workload, policy).run();
      out.printf(
          ROW,
          policy.name().toLowerCase(Locale.ROOT),
          Screen.format("%.2fx", result.writes()),
          Screen.format("%.1f", result.meanRuns()),
          result.mostRuns(),
          Screen.format("%.2fx", result.peakSpace()));
      out.flush();
    }
  }

  private Simulation.Workload workload() {
    long flushes = putBytes / memtableBytes;
    UserError.check(memtableBytes >= LEAST_MEMTABLE_BYTES, "--memtable must be at least 4KiB");
    UserError.check(flushes >= 2, "--put must be at least twice --memtable");
    UserError.check(
        flushes <= MOST_FLUSHES,
        Screen.format(
            "%,d flushes would take too long, and the most is %,d; put at most %s, or give a larger --memtable",
            flushes,
            MOST_FLUSHES,
            Printable.size(Math.min(flushes, MOST_FLUSHES) * memtableBytes)));
    UserError.check(
        keyBytes == null || keyBytes >= memtableBytes, "--keys must be at least --memtable");
    UserError.check(getsPerPut >= 0 && getsPerPut <= 1e6, "--reads must be from 0 to 1000000");
    return new Simulation.Workload(
        putBytes,
        memtableBytes,
        keyBytes != null ? (double) keyBytes : SPARSE * putBytes,
        getsPerPut / BYTES_PER_PUT);
  }
}
