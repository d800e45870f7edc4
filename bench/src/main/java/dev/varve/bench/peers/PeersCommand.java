package dev.varve.bench.peers;

import dev.varve.base.Limits;
import dev.varve.bench.data.Dataset;
import dev.varve.bench.data.KeyShape;
import dev.varve.bench.harness.Harness;
import dev.varve.bench.harness.Pace;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.UserError;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of {@code varve bench peers}. */
@Command(
    name = "peers",
    description = "Run the same work on Varve, RocksDB and LMDB, and print the ratios.",
    sortOptions = false,
    footer = {
      "%nExamples:",
      "  varve bench peers",
      "  varve bench peers --entries 5000000 --keys url --work present,absent"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class PeersCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Option(names = "--entries", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int entries = 1_000_000;

  @Option(
      names = "--keys",
      paramLabel = "SHAPE",
      description = "digits (16 bytes, the default), url (60) or uuid (36).")
  private KeyShape shape = KeyShape.DIGITS;

  @Option(names = "--value-bytes", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  private int valueBytes = 100;

  @Option(
      names = "--work",
      split = ",",
      paramLabel = "WORK",
      description = "What to measure after the load: ${COMPLETION-CANDIDATES}. Default: all.")
  private @Nullable Set<Work> work;

  @Option(
      names = "--peers",
      split = ",",
      paramLabel = "PEER",
      description = "Whom to run beside Varve: rocks_point, rocks_mmap, lmdb. Default: all.")
  private @Nullable Set<Peer> peers;

  @Option(
      names = "--loads",
      paramLabel = "N",
      description = "How often each engine loads the data. Default: ${DEFAULT-VALUE}.")
  private int loads = 1;

  @Option(
      names = "--overwrite-rate",
      paramLabel = "N",
      description = "Puts a second beside the gets. Default: ${DEFAULT-VALUE}.")
  private int overwriteRate = 80_000;

  @Mixin private Pace pace;

  @Override
  public void run() {
    UserError.check(
        entries >= 100 && entries <= 1_000_000_000, "--entries must be from 100 to 1000000000");
    UserError.check(
        valueBytes >= Dataset.MIN_VALUE_BYTES && valueBytes <= Limits.VALUE_BYTES,
        "--value-bytes must be from 16 to 64 MiB");
    UserError.check(
        loads > 0 && overwriteRate > 0, "--loads and --overwrite-rate must be positive");
    Set<Peer> engines = EnumSet.of(Peer.VARVE);
    engines.addAll(peers != null ? peers : EnumSet.allOf(Peer.class));
    engines.removeAll(EnumSet.of(Peer.VARVE_POSITIONAL, Peer.VARVE_UNFILTERED));
    Dataset data = new Dataset(shape, entries, valueBytes);
    try (ScratchDirectory scratch = pace.begin()) {
      Harness harness = new Harness(pace, scratch.path(), spec.commandLine().getErr());
      Comparison results =
          new PeersRun(
                  harness,
                  scratch.path(),
                  data,
                  engines,
                  work != null ? work : EnumSet.allOf(Work.class))
              .run(loads, overwriteRate);
      results.report(data).publish(pace.out(), "peers", spec);
    }
  }
}
